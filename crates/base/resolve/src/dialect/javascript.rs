//! The imports of JavaScript and TypeScript: relative paths, the aliases of `tsconfig.json`, and a workspace's own packages.

use serde_json::Value as Json;

use super::{Dialect, Settings, closeness, file_name, folder, folders, join};
use crate::{
    Unit,
    handles::{File, Scope},
    keys::Label,
    resolver::Resolver,
    value::Value,
};

const FAMILY: &str = "javascript";
/// The earlier is taken where a module has several.
const EXTENSIONS: &[&str] =
    &[".ts", ".tsx", ".mts", ".cts", ".vue", ".js", ".jsx", ".mjs", ".cjs", ".d.ts", ".d.mts", ".d.cts"];
const BUILD_FOLDERS: &[&str] = &["dist/", "lib/", "build/", "out/"];
const MAX_EXTENDED_CONFIGS: usize = 8;

pub(super) const DIALECT: Dialect = Dialect {
    family: FAMILY,
    languages: &["javascript", "typescript", "tsx"],
    prelude: ("prelude.d.ts", include_str!("../../preludes/typescript.txt")),
    sequence: "Array",
    constructor: Some("constructor"),
    hides_private: true,
    has_prototypes: true,
    subscripts_members: true,
    module,
    module_names,
    is_manifest: |name| {
        name == "package.json"
            || (name.starts_with("tsconfig") || name.starts_with("jsconfig")) && name.ends_with(".json")
    },
    read_manifest,
    ..Dialect::PLAIN
};

fn module_names(unit: &Unit) -> Vec<String> {
    if unit.language().is_empty() {
        return unit.setting("name").map(|name| format!("package:{name}")).collect();
    }
    let stem = stem(&unit.path);
    [stem].into_iter().chain((file_name(stem) == "index").then(|| folder(stem))).map(str::to_owned).collect()
}

fn stem(path: &str) -> &str {
    EXTENSIONS.iter().rev().find_map(|extension| path.strip_suffix(extension)).unwrap_or(path)
}

fn module<'a>(resolver: &mut Resolver<'a>, from: Scope<'a>, name: &'a str) -> Option<Value<'a>> {
    let importer = from.file.path();
    let file = match name.starts_with('.') {
        true => at_path(resolver, &join(folder(importer), name)?),
        false => aliased(resolver, importer, name).or_else(|| in_workspace(resolver, importer, name)),
    };
    Some(Value::Module(file?.top()))
}

/// `./a.js` may well mean `a.ts`.
fn at_path<'a>(resolver: &mut Resolver<'a>, path: &str) -> Option<File<'a>> {
    let rank = |file: &File<'a>| {
        let own = stem(file.path());
        (own != stem(path), EXTENSIONS.iter().position(|&extension| extension == &file.path()[own.len()..]))
    };
    resolver.labelled(Label::Module { family: FAMILY, name: stem(path) }).into_iter().min_by_key(rank)
}

fn aliased<'a>(resolver: &mut Resolver<'a>, importer: &str, name: &str) -> Option<File<'a>> {
    for folder in folders(importer) {
        let mut configs: Vec<File<'a>> = ["tsconfig.json", "jsconfig.json", "package.json"]
            .iter()
            .filter_map(|it| resolver.file(&join(folder, it)?))
            .collect();
        for next in 0..MAX_EXTENDED_CONFIGS {
            let Some(config) = configs.get(next).map(|it| it.unit()) else { break };
            if let Some(file) = mapped(config, "alias:", name).iter().find_map(|path| at_path(resolver, path)) {
                return Some(file);
            }
            configs.extend(config.setting("extends").filter_map(|path| resolver.file(path)));
        }
    }
    None
}

fn in_workspace<'a>(resolver: &mut Resolver<'a>, importer: &str, name: &str) -> Option<File<'a>> {
    let end = name.match_indices('/').nth(usize::from(name.starts_with('@'))).map_or(name.len(), |(at, _)| at);
    let (package, inner) = name.split_at(end);
    let manifests = resolver.labelled(Label::Module { family: FAMILY, name: &format!("package:{package}") });
    let manifest = manifests.into_iter().max_by_key(|file| closeness(file.path(), importer))?;
    let root = folder(manifest.path());
    let mut paths = mapped(manifest.unit(), "export:", &format!(".{inner}"));
    paths.extend([format!("src{inner}"), format!(".{inner}")].iter().filter_map(|path| join(root, path)));
    paths.iter().find_map(|path| {
        let built = BUILD_FOLDERS
            .iter()
            .find_map(|it| path[root.len().min(path.len())..].trim_start_matches('/').strip_prefix(it));
        let source = built.and_then(|built| at_path(resolver, &join(root, &format!("src/{built}"))?));
        source.or_else(|| at_path(resolver, path))
    })
}

/// The paths that the manifest's patterns give for a name, those of the longest pattern first.
fn mapped(manifest: &Unit, prefix: &str, name: &str) -> Vec<String> {
    let mut found = Vec::new();
    for (key, path) in &manifest.settings {
        let Some(pattern) = key.strip_prefix(prefix) else { continue };
        let rest = match pattern.split_once('*') {
            Some((before, after)) => name.strip_prefix(before).and_then(|rest| rest.strip_suffix(after)),
            None => (pattern == name).then_some(""),
        };
        found.extend(rest.map(|rest| (rest.len(), path.replace('*', rest))));
    }
    found.sort_by_key(|(unmatched, _)| *unmatched);
    found.into_iter().map(|(_, path)| path).collect()
}

/// Paths become relative to the project's root.
fn read_manifest(path: &str, text: &str) -> Settings {
    let json: Json = jsonc_parser::parse_to_serde_value(text, &Default::default()).unwrap_or_default();
    let mut settings: Settings =
        json["name"].as_str().map(|name| ("name".to_owned(), name.to_owned())).into_iter().collect();
    let mut add = |key: String, base: &str, paths: &Json| {
        settings.extend(strings(paths).into_iter().filter_map(|path| Some((key.clone(), join(base, path)?))));
    };
    let (here, options) = (folder(path), &json["compilerOptions"]);
    let base = options["baseUrl"].as_str().and_then(|base| join(here, base));
    for (pattern, paths) in [&options["paths"], &json["imports"]].into_iter().filter_map(Json::as_object).flatten() {
        add(format!("alias:{pattern}"), base.as_deref().unwrap_or(here), paths);
    }
    base.iter().for_each(|base| add("alias:*".to_owned(), base, &"*".into()));
    for config in strings(&json["extends"]).into_iter().chain(strings(&json["references"])) {
        let config = if config.ends_with(".json") { config.to_owned() } else { format!("{config}.json") };
        add("extends".to_owned(), here, &config.into());
    }
    add("export:.".to_owned(), here, &json["source"]);
    match json["exports"].as_object().filter(|exports| exports.keys().all(|key| key.starts_with('.'))) {
        Some(exports) => exports.iter().for_each(|(pattern, paths)| add(format!("export:{pattern}"), here, paths)),
        None => add("export:.".to_owned(), here, &json["exports"]),
    }
    ["module", "main", "types"].into_iter().for_each(|key| add("export:.".to_owned(), here, &json[key]));
    settings
}

fn strings(json: &Json) -> Vec<&str> {
    match json {
        Json::String(text) => vec![text],
        Json::Array(items) => items.iter().flat_map(strings).collect(),
        Json::Object(fields) => fields.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}
