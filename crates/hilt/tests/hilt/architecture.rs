//! The dependency rules of ARCHITECTURE.md, checked against what cargo reads from the manifests.

use std::{path::Path, process::Command};

use serde_json::Value;

/// A crate's folder below `crates/`, and the folders that it may depend on.
const RULES: &[(&str, &[&str])] = &[
    ("base/", &["base/"]),
    ("core/ext", &["base/"]),
    ("core/store", &["base/"]),
    ("core/client", &["base/"]),
    ("core/link", &["base/"]),
    ("core/providers", &["base/", "core/ext"]),
    ("core/engine", &["base/", "core/ext", "core/store"]),
    ("core/archive", &["base/", "core/ext", "core/store"]),
    ("features/", &["base/", "core/ext"]),
    ("frontends/tui", &["base/", "core/client", "frontends/tui-"]),
    ("frontends/", &["base/", "core/client"]),
    ("testkit", &["base/", "core/"]),
    ("hilt", &["base/", "core/", "features/", "frontends/"]),
];

/// Heavy libraries, and the crates that may use each.
const OWNERS: &[(&str, &str)] = &[
    ("reqwest", "base/http"),
    ("rustls", "base/http"),
    ("rusqlite", "base/sqlite"),
    ("rusqlite", "base/index"),
    ("rusqlite", "core/archive"),
    ("rustix", "base/sys"),
    ("libc", "base/sys"),
    ("rustix", "base/sandbox"),
    ("libc", "base/sandbox"),
    ("landlock", "base/sandbox"),
    ("seccompiler", "base/sandbox"),
    ("cap-std", "base/sandbox"),
];

fn place(folder: &Path) -> String {
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    folder.strip_prefix(crates).unwrap().to_str().unwrap().to_owned()
}

#[test]
fn every_crate_keeps_to_its_layer() {
    let metadata =
        Command::new(env!("CARGO")).args(["metadata", "--no-deps", "--format-version", "1"]).output().unwrap();
    let metadata: Value = serde_json::from_slice(&metadata.stdout).unwrap();
    for package in metadata["packages"].as_array().unwrap() {
        let ours = place(Path::new(package["manifest_path"].as_str().unwrap()).parent().unwrap());
        let (_, allowed) =
            RULES.iter().find(|(folder, _)| ours.starts_with(folder)).unwrap_or_else(|| panic!("{ours} has no rule"));
        let may_have_features = ["hilt", "base/syntax"].contains(&ours.as_str());
        assert!(may_have_features || package["features"].as_object().unwrap().is_empty(), "{ours} has cargo features");
        // Tests may put real components together.
        for dependency in
            package["dependencies"].as_array().unwrap().iter().filter(|dependency| dependency["kind"] != "dev")
        {
            if let Some(theirs) = dependency["path"].as_str().map(|path| place(Path::new(path))) {
                assert!(allowed.iter().any(|folder| theirs.starts_with(folder)), "{ours} must not depend on {theirs}");
            }
            let library = dependency["name"].as_str().unwrap();
            let is_owned = OWNERS.iter().any(|(owned, _)| *owned == library);
            assert!(!is_owned || OWNERS.contains(&(library, &ours)), "{ours} must not use {library}");
        }
    }
}
