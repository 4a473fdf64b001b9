//! C and C++. What is not `static` is shared by the whole project, and an `#include` imports the rest.

use super::{Dialect, closeness, file_name, folder, join, packaged::PACKAGED};
use crate::{Unit, handles::Scope, keys::Label, resolver::Resolver, value::Value};

const FAMILY: &str = "c";

pub(super) const C: Dialect = Dialect {
    family: FAMILY,
    languages: &["c"],
    module: header,
    may_be_imported: |resolver, name| resolver.exists(Label::Module { family: FAMILY, name: &format!("#{name}") }),
    module_names,
    ..PACKAGED
};

pub(super) const CPP: Dialect = Dialect {
    languages: &["cpp"],
    prelude: ("prelude.cpp", include_str!("../../preludes/cpp.txt")),
    has_implicit_this: true,
    has_overloads: true,
    sees_outer_packages: true,
    package_name: |name| name.replace("::", "."),
    ..C
};

/// The file's name, and a header's definitions.
fn module_names(unit: &Unit) -> Vec<String> {
    let is_header = unit.path.rsplit('.').next().is_some_and(|extension| extension.starts_with(['h', 'H']));
    let defined = unit.facts.declarations().filter(|it| is_header && it.parent.is_none() && !it.is_implicit);
    defined.map(|it| format!("#{}", it.name)).chain([file_name(&unit.path).to_owned()]).collect()
}

/// The include path is not known, so the nearest file whose path ends so is taken.
fn header<'a>(resolver: &mut Resolver<'a>, from: Scope<'a>, name: &'a str) -> Option<Value<'a>> {
    let (includer, ending) = (from.file.path(), format!("/{name}"));
    let beside = join(folder(includer), name);
    let mut files = resolver.labelled(Label::Module { family: FAMILY, name: file_name(name) });
    files
        .retain(|file| file.path() == name || file.path().ends_with(&ending) || Some(file.path()) == beside.as_deref());
    let nearest =
        files.into_iter().max_by_key(|file| (Some(file.path()) == beside.as_deref(), closeness(file.path(), includer)));
    Some(Value::Module(nearest?.top()))
}
