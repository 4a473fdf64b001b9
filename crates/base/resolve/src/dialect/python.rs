//! Python's imports. The search path is not known, so a module counts if its top package begins at a plausible root.

use hilt_syntax::facts::Marks;

use super::{Dialect, closeness, file_name, folder, folders, join};
use crate::{
    Unit,
    handles::{File, Scope},
    keys::Label,
    resolver::Resolver,
    value::Value,
};

const FAMILY: &str = "python";
const IN_PRELUDE: &[&str] =
    &["typing", "typing_extensions", "collections", "collections.abc", "builtins", "copy", "queue", "weakref"];

pub(super) const DIALECT: Dialect = Dialect {
    family: FAMILY,
    languages: &["python"],
    prelude: ("prelude.pyi", include_str!("../../preludes/python.txt")),
    sequence: "list",
    constructor: Some("__init__"),
    is_sequential: true,
    module,
    submodule,
    injected: fixture,
    module_names,
    ..Dialect::PLAIN
};

/// Each ending of the module's path, and of its folders' with a slash after it.
fn module_names(unit: &Unit) -> Vec<String> {
    let endings = |path: &str| {
        [0].into_iter()
            .chain(path.match_indices('/').map(|(at, _)| at + 1))
            .map(|at| path[at..].to_owned())
            .collect::<Vec<_>>()
    };
    let folders = folders(&unit.path).filter(|it| !it.is_empty()).map(|folder| format!("{folder}/"));
    endings(module_path(&unit.path)).into_iter().chain(folders).collect()
}

fn module_path(path: &str) -> &str {
    let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    if file_name(stem) == "__init__" { folder(stem) } else { stem }
}

fn module<'a>(resolver: &mut Resolver<'a>, from: Scope<'a>, name: &'a str) -> Option<Value<'a>> {
    let (importer, relative) = (from.file.path(), name.trim_start_matches('.'));
    let path = relative.replace('.', "/");
    if relative != name {
        return at_path(resolver, &join(folders(importer).nth(name.len() - relative.len() - 1)?, &path)?);
    }
    if IN_PRELUDE.contains(&name) {
        return Some(Value::Module(resolver.prelude(from.file.dialect)));
    }
    let mut candidates = resolver.labelled(Label::Module { family: FAMILY, name: &path });
    candidates.retain(|file| {
        let root = module_path(file.path()).strip_suffix(&path).unwrap_or_default().trim_end_matches('/');
        let top = join(root, path.split('/').next().unwrap_or_default()).unwrap_or_default();
        let is_near = folders(importer).any(|folder| folder == root) || matches!(file_name(root), "src" | "lib");
        (root.is_empty() || !is_package(resolver, root)) && (is_near || is_package(resolver, &top))
    });
    // Of a module and its stub, the module comes first.
    match candidates.into_iter().rev().max_by_key(|file| closeness(file.path(), importer)) {
        Some(file) => Some(Value::Module(file.top())),
        None => ["", "src"].into_iter().find_map(|root| as_folder(resolver, &join(root, &path)?)),
    }
}

fn submodule<'a>(resolver: &mut Resolver<'a>, parent: &Value<'a>, name: &'a str) -> Option<Value<'a>> {
    match parent {
        Value::Module(scope) if scope.file.id.is_none() => (name == "abc").then(|| parent.clone()),
        Value::Module(scope) if file_name(scope.file.path()).starts_with("__init__.") => {
            at_path(resolver, &join(folder(scope.file.path()), name)?)
        }
        Value::Package(folder) => at_path(resolver, &join(folder, name)?),
        _ => None,
    }
}

/// pytest gives a test or a fixture the results of the fixtures that its parameters name.
fn fixture<'a>(resolver: &mut Resolver<'a>, function: Scope<'a>, name: &'a str) -> Option<Value<'a>> {
    let own = function.symbol().filter(|it| it.is(Marks::TEST) || it.is(Marks::FIXTURE))?;
    let shared = folders(own.file.path()).filter_map(|folder| resolver.file(&join(folder, "conftest.py")?));
    let scopes: Vec<Scope<'a>> = function.outward().skip(1).chain(shared.map(File::top)).collect();
    let mut namesakes =
        scopes.into_iter().flat_map(|scope| resolver.named(scope, name).iter().map(move |&id| scope.file.at(id)));
    let fixture = namesakes.find(|&it| it != own && it.is(Marks::FIXTURE))?.body()?;
    Some(resolver.result(fixture).map(|result| match result {
        Value::Instance(scope, _) if scope.name() == Some("Iterator") => {
            resolver.call_method(own.file, result, "__next__")
        }
        _ => result.clone(),
    }))
}

fn at_path<'a>(resolver: &mut Resolver<'a>, path: &str) -> Option<Value<'a>> {
    let files = resolver.labelled(Label::Module { family: FAMILY, name: path });
    let file = files.into_iter().find(|file| module_path(file.path()) == path);
    file.map(|file| Value::Module(file.top())).or_else(|| as_folder(resolver, path))
}

/// A package without an `__init__.py`.
fn as_folder<'a>(resolver: &mut Resolver<'a>, path: &str) -> Option<Value<'a>> {
    let exists = path.is_empty() || resolver.exists(Label::Module { family: FAMILY, name: &format!("{path}/") });
    exists.then(|| Value::Package(path.into()))
}

fn is_package(resolver: &mut Resolver<'_>, folder: &str) -> bool {
    resolver.exists(Label::Path(&format!("{folder}/__init__.py")))
}
