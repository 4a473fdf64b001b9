//! Rust's module tree, which is followed from file to file, and the crates of a workspace.

use hilt_syntax::facts::{Kind, ScopeKind, Usage};

use super::{Dialect, Settings, closeness, file_name, folder, join};
use crate::{
    Unit,
    handles::{File, Scope},
    keys::Label,
    names::{Meaning, Meanings, View},
    resolver::Resolver,
    value::Value,
};

const FAMILY: &str = "rust";
/// Their modules are beside them, and not in a folder of their name.
const FOLDER_OWNERS: [&str; 3] = ["mod.rs", "lib.rs", "main.rs"];

pub(super) const DIALECT: Dialect = Dialect {
    family: FAMILY,
    languages: &["rust"],
    prelude: ("prelude.rs", include_str!("../../preludes/rust.txt")),
    never_called: &[Kind::Field],
    forwards_through: Some("deref"),
    module,
    global,
    submodule,
    module_names,
    is_manifest: |name| name == "Cargo.toml",
    read_manifest,
    ..Dialect::PLAIN
};

/// A manifest's crate, or a file's macros.
fn module_names(unit: &Unit) -> Vec<String> {
    let macros = unit.facts.declarations().filter(|it| it.kind == Kind::Macro && it.parent.is_none());
    unit.setting("name").map(|name| name.replace('-', "_")).chain(macros.map(|it| format!("{}!", it.name))).collect()
}

fn module<'a>(resolver: &mut Resolver<'a>, from: Scope<'a>, name: &'a str) -> Option<Value<'a>> {
    let own = enclosing_module(from);
    Some(Value::Module(match name {
        "self" => own,
        "super" => parent(resolver, own)?,
        "crate" => std::iter::successors(Some(own), |&inner| parent(resolver, inner)).last()?,
        _ if name.ends_with(".rs") => resolver.file(&join(folder(from.file.path()), name)?)?.top(),
        _ => child(resolver, own, name)?.top(),
    }))
}

fn enclosing_module(scope: Scope<'_>) -> Scope<'_> {
    scope.outward().find(|it| it.get().kind == ScopeKind::Namespace).unwrap_or(scope.file.top())
}

fn child<'a>(resolver: &mut Resolver<'a>, module: Scope<'a>, name: &str) -> Option<File<'a>> {
    let path = module.file.path();
    let inline =
        module.outward().filter_map(Scope::name).fold(name.to_owned(), |inner, outer| format!("{outer}/{inner}"));
    // A crate's root can have any name, as a test's has.
    let homes = [path.strip_suffix(".rs").filter(|_| !FOLDER_OWNERS.contains(&file_name(path))), Some(folder(path))];
    let mut stems = homes.into_iter().flatten().filter_map(|home| join(home, &inline));
    stems.find_map(|stem| resolver.file(&format!("{stem}.rs")).or_else(|| resolver.file(&format!("{stem}/mod.rs"))))
}

/// Each step leads to a shorter path or to a crate's root, so the steps end.
fn parent<'a>(resolver: &mut Resolver<'a>, module: Scope<'a>) -> Option<Scope<'a>> {
    if let Some(outer) = module.parent() {
        return Some(enclosing_module(outer));
    }
    let path = module.file.path();
    let stem = path
        .strip_suffix("/mod.rs")
        .or(path.strip_suffix(".rs"))
        .filter(|it| !matches!(file_name(it), "lib" | "main"))?;
    let owners =
        FOLDER_OWNERS.iter().filter_map(|owner| join(folder(stem), owner)).chain([format!("{}.rs", folder(stem))]);
    let owners: Vec<File<'a>> =
        owners.filter(|owner| owner != path).filter_map(|owner| resolver.file(&owner)).collect();
    let declares = owners.iter().find(|owner| !resolver.named(owner.top(), file_name(stem)).is_empty());
    Some(declares.or(owners.first())?.top())
}

/// Any other crate is taken for the prelude, where `anyhow::Result` or `tokio::sync::Mutex` are found by their last name.
fn global<'a>(resolver: &mut Resolver<'a>, from: Scope<'a>, name: &'a str, usage: Usage) -> Meanings<'a> {
    if let Usage::Callee(_) = usage {
        // `#[macro_use]` needs no import.
        let files = resolver.labelled(Label::Module { family: FAMILY, name: &format!("{name}!") });
        let nearest = files.into_iter().max_by_key(|it| closeness(it.path(), from.file.path()));
        return nearest.map(|file| resolver.own_member(file.top(), name, usage, View::Outside)).unwrap_or_default();
    }
    if !matches!(usage, Usage::Qualifier | Usage::Import) || !name.starts_with(char::is_lowercase) {
        return Meanings::new();
    }
    let manifests = resolver.labelled(Label::Module { family: FAMILY, name });
    let manifest = manifests.into_iter().max_by_key(|it| closeness(it.path(), from.file.path()));
    let root = manifest.and_then(|it| {
        resolver.file(&join(folder(it.path()), it.unit().setting("path").next().unwrap_or("src/lib.rs"))?)
    });
    smallvec::smallvec![Meaning::Value(Value::Module(
        root.map_or_else(|| resolver.prelude(from.file.dialect), File::top)
    ))]
}

fn submodule<'a>(resolver: &mut Resolver<'a>, module: &Value<'a>, name: &'a str) -> Option<Value<'a>> {
    match module {
        Value::Module(scope) if name == "super" => parent(resolver, *scope).map(Value::Module),
        Value::Module(scope) if scope.file.id.is_none() && name.starts_with(char::is_lowercase) => Some(module.clone()),
        _ => None,
    }
}

/// The crate's name and the path of its library. Cargo writes these as plain lines, and so do people.
fn read_manifest(_path: &str, text: &str) -> Settings {
    let mut table = "";
    let mut settings = Settings::new();
    for line in text.lines().map(str::trim) {
        if line.starts_with('[') {
            table = line.split(']').next().unwrap_or_default();
        } else if let Some((key, value)) = line.split_once('=')
            && matches!((table, key.trim()), ("[package" | "[lib", "name") | ("[lib", "path"))
        {
            settings.extend(value.split(['"', '\'']).nth(1).map(|value| (key.trim().to_owned(), value.to_owned())));
        }
    }
    settings
}
