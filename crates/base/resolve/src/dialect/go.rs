//! Go's packages. One is named by its folder and its `package` clause, and `go.mod` ties folders to import paths.

use hilt_syntax::facts::{Expr, ScopeKind, Usage};

use super::{Dialect, Settings, closeness, folder, join};
use crate::{
    Unit,
    handles::Scope,
    keys::Label,
    names::{Meaning, Meanings},
    resolver::Resolver,
    value::Value,
};

const FAMILY: &str = "go";

pub(super) const DIALECT: Dialect = Dialect {
    family: FAMILY,
    languages: &["go"],
    prelude: ("prelude.go", include_str!("../../preludes/go.txt")),
    module,
    global,
    module_names,
    package: |unit| Some(folder(&unit.path).to_owned()),
    is_manifest: |name| name == "go.mod",
    read_manifest,
    ..Dialect::PLAIN
};

fn module_names(unit: &Unit) -> Vec<String> {
    let is_importable = unit.path.ends_with(".go") && !unit.path.ends_with("_test.go");
    let own = is_importable.then(|| format!("folder:{}", folder(&unit.path)));
    unit.setting("module").map(str::to_owned).chain(own).collect()
}

fn module<'a>(resolver: &mut Resolver<'a>, from: Scope<'a>, path: &'a str) -> Option<Value<'a>> {
    let mut ends = [path.len()].into_iter().chain(path.rmatch_indices('/').map(|(at, _)| at));
    let home = ends.find_map(|end| {
        let manifests = resolver.labelled(Label::Module { family: FAMILY, name: &path[..end] });
        join(
            folder(manifests.into_iter().max_by_key(|it| closeness(it.path(), from.file.path()))?.path()),
            &path[end..],
        )
    })?;
    let files = resolver.labelled(Label::Module { family: FAMILY, name: &format!("folder:{home}") });
    let mut clauses = files.into_iter().filter_map(|file| file.scopes().find(|it| it.get().kind == ScopeKind::Package));
    // A generator that is kept beside a package says `package main`.
    let clause = clauses.find(|it| it.name() != Some("main"))?;
    Some(Value::Package(clause.package()?.into()))
}

/// The imported package that has this name, which its path need not show.
fn global<'a>(resolver: &mut Resolver<'a>, from: Scope<'a>, name: &'a str, _: Usage) -> Meanings<'a> {
    let (file, facts) = (from.file, from.file.facts());
    // Imports come before all else.
    let paths = facts
        .exprs
        .iter()
        .skip(1)
        .map_while(|expr| if let Expr::Module(site) = expr { Some(&facts[site.name]) } else { None });
    let mut packages = paths.map(|path| resolver.module(file.top(), path));
    packages
        .find(|it| matches!(it, Value::Package(package) if package.rsplit('.').next() == Some(name)))
        .map(Meaning::Value)
        .into_iter()
        .collect()
}

fn read_manifest(_path: &str, text: &str) -> Settings {
    let module = text
        .lines()
        .find_map(|line| line.trim_start_matches('\u{feff}').trim().strip_prefix("module")?.split_whitespace().next());
    module.map(|path| ("module".to_owned(), path.trim_matches('"').to_owned())).into_iter().collect()
}
