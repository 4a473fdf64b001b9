//! The built-in servers' root rules, with the scripted server in each one's place.

use serde_json::json;

use crate::{ask, sent, toy, untrusted};

/// `files` has the marker files, and last the file that is asked about. `expected` is `None` if no server takes it.
async fn check(id: &str, files: &str, expected: Option<&str>) {
    let log = tempfile::NamedTempFile::new().unwrap();
    let server = json!({ "command": toy("")["command"], "env": { "LOG": log.path(), "GATE": "" } });
    let mut builder = untrusted(json!({ id: server })).trusted();
    for file in files.split(' ') {
        builder = builder.file(file.trim_end_matches('!'), if file.ends_with('!') { "[workspace]\n" } else { "" });
    }
    let mut harness = builder.start().await;
    ask(&mut harness, json!({ "operation": "documentSymbol", "path": files.rsplit(' ').next() })).await;
    std::fs::copy(log.path(), harness.path("../log")).unwrap();
    let root = sent(&harness, "initialize").pop().map(|message| message["params"]["rootUri"].clone());
    assert_eq!(
        root,
        expected.map(|folder| json!(format!("file://{}", harness.path(folder).display()))),
        "{id}: {files}"
    );
}

#[tokio::test]
async fn each_server_finds_its_root_and_never_above_the_project() {
    check("rust", "w/Cargo.toml! w/m/Cargo.toml w/m/src/lib.rs", Some("w")).await;
    check("rust", "../Cargo.toml! m/Cargo.toml m/src/lib.rs", Some("m")).await;
    check("rust", "../Cargo.toml! lib.rs", None).await;
    check("typescript", "package.json web/tsconfig.json web/src/a.tsx", Some("web")).await;
    check("typescript", "package.json edge/deno.json edge/a.ts", None).await;
    check("typescript", "deno.json web/package.json web/a.mjs", Some("web")).await;
    check("pyright", "api/pyproject.toml api/app/a.py", Some("api")).await;
    check("pyright", "../setup.py app/a.py", Some(".")).await;
    check("pyright", "clone/.git/HEAD clone/setup.py clone/a.py", None).await;
    check("clojure-lsp", "app/bb.edn app/src/a.clj", Some("app")).await;
    check("gopls", "w/go.work w/m/go.mod w/m/a.go", Some("w")).await;
    check("jdtls", "app/pom.xml app/src/A.java", Some("app")).await;
    check("clangd", "n/compile_commands.json n/lib/Makefile n/lib/a.h", Some("n")).await;
    check("ruby-lsp", "site/Gemfile site/lib/a.rake", Some("site")).await;
    check("bash-language-server", "scripts/a.sh", Some("scripts")).await;
}
