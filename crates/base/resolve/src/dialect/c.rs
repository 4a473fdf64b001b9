//! C and C++. What is not `static` is shared by the whole project, and an `#include` imports the rest.

use super::{Dialect, closeness, file_name, folder, join, packaged::PACKAGED};
use crate::{handles::Scope, keys::Label, resolver::Resolver, value::Value};

pub(super) const C: Dialect = Dialect {
    family: "c",
    languages: &["c"],
    module: header,
    module_names: |unit| vec![file_name(&unit.path).to_owned()],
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

/// The include path is not known, so the nearest file whose path ends so is taken.
fn header<'a>(resolver: &mut Resolver<'a>, from: Scope<'a>, name: &'a str) -> Option<Value<'a>> {
    let (includer, ending) = (from.file.path(), format!("/{name}"));
    let beside = join(folder(includer), name);
    let mut files = resolver.labelled(Label::Module { family: C.family, name: file_name(name) });
    files
        .retain(|file| file.path() == name || file.path().ends_with(&ending) || Some(file.path()) == beside.as_deref());
    let nearest =
        files.into_iter().max_by_key(|file| (Some(file.path()) == beside.as_deref(), closeness(file.path(), includer)));
    Some(Value::Module(nearest?.top()))
}
