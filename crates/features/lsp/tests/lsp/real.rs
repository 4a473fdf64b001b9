//! Real servers, in the sandbox if one works. `scripts/test --all` installs them and runs these.

use hilt_ext::protocol::Mode;
use hilt_sandbox::Sandbox;
use hilt_sys::Env;
use hilt_testkit::Harness;
use serde_json::json;

use crate::{ask, edit, write};

async fn session(id: &str, files: &[(&str, &str)]) -> Harness {
    let env = Env::of_process();
    let mode = if Sandbox::probe(&env, None).is_ok() { Mode::Accept } else { Mode::Yolo };
    let builder =
        Harness::builder().with(hilt_permissions::Permissions).with(hilt_files::Files).with(hilt_shell::Shells);
    let mut builder = builder.with(hilt_lsp::LanguageServers).trusted().mode(mode);
    for (name, folder) in [("RUSTUP_HOME", ".rustup"), ("CARGO_HOME", ".cargo")] {
        builder = builder.env(name, env.get(name).unwrap_or(&format!("{}/{folder}", env.get("HOME").unwrap())));
    }
    builder = files.iter().fold(builder, |builder, (path, content)| builder.file(path, content));
    builder.settings(json!({ "lsp": { id: { "wait_ms": 180_000 } } })).start().await
}

/// The file has an older error, which is never mentioned.
async fn assert_error_arrives_and_clears(harness: &mut Harness, path: &str, [good, bad]: [&str; 2], expected: &str) {
    let told = edit(harness, path, good, bad).await;
    let lines = Vec::from_iter(told.lines());
    assert!(
        matches!(lines[..], [head, error] if head.contains("new errors") && error.contains(expected)),
        "{bad}: {told} {:?}",
        harness.notices()
    );
    let told = edit(harness, path, bad, good).await;
    assert!(told.ends_with(&format!("no longer reports some earlier errors in {path}; 1 left.")), "{told}");
}

/// Each case is an operation, a line, a symbol, and a part of the answer.
async fn assert_answers(harness: &mut Harness, path: &str, cases: &[(&str, u32, &str, &str)]) {
    for (operation, line, symbol, expected) in cases {
        let answer =
            ask(harness, json!({ "operation": operation, "path": path, "line": line, "symbol": symbol })).await;
        assert!(answer.contains(expected), "{operation}: {answer}");
    }
}

#[tokio::test]
#[ignore = "needs pyright"]
async fn pyright() {
    let main = "from shapes import area\n\ndef total() -> int:\n    return area(2)\n\nold: int = 'old'\n";
    let files = [("main.py", main), ("shapes.py", "def area(side: int) -> int:\n    return side * side\n")];
    let mut harness = session("pyright", &files).await;
    assert_error_arrives_and_clears(&mut harness, "main.py", ["area(2)", "area('2')"], "4:17 Argument of type").await;
    let cases = [
        ("definition", 4, "area", "shapes.py\n  1:5 def area"),
        ("references", 4, "area", "  4:12 return area(2)"),
        ("hover", 4, "area", "def area(side: int) -> int"),
        ("documentSymbol", 1, "", "  3:5 function total"),
        ("workspaceSymbol", 1, "area", "1:5 function area"),
        ("prepareCallHierarchy", 3, "total", "3:5 function total"),
        ("incomingCalls", 4, "area", "4:12 in function total: return area(2)"),
        ("outgoingCalls", 3, "total", "shapes.py\n  1:5 function area"),
    ];
    assert_answers(&mut harness, "main.py", &cases).await;

    harness.write("shapes.py", "def area(side: int) -> int: ...\ndef edge() -> int: ...\n");
    harness.write("made.py", "size = 1\n");
    assert_eq!(write(&mut harness, "user.py", "from made import size\nfrom shapes import edge\n").await, "");
}

#[tokio::test]
#[ignore = "needs clangd"]
async fn clangd() {
    let main = "struct Shape { virtual int area() = 0; };\nstruct Square : Shape { int area() override { return 4; } };\n\
                int twice(int n) { return 2 * n; }\nint total() { return twice(2); }\nint old = unknown;\n";
    let mut harness = session("clangd", &[("main.cpp", main)]).await;
    assert_error_arrives_and_clears(&mut harness, "main.cpp", ["twice(2)", "twice(gone)"], "4:28 Use of undeclared")
        .await;
    let cases = [
        ("definition", 4, "twice", "3:5 int twice"),
        ("implementation", 1, "area", "2:29 struct Square"),
        ("incomingCalls", 3, "twice", "4:22 in function total"),
    ];
    assert_answers(&mut harness, "main.cpp", &cases).await;
}

#[tokio::test]
#[ignore = "needs rust-analyzer"]
async fn rust_analyzer() {
    let library = "pub trait Shape { fn area(&self) -> i32; }\npub struct Square;\nimpl Shape for Square { fn area(&self) -> i32 { 4 } }\n\
                   pub fn twice(n: i32) -> i32 { 2 * n }\npub fn total() -> i32 { twice(2) }\npub fn old() -> i32 { true }\n";
    let files = [
        ("Cargo.toml", "[package]\nname = \"shapes\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"),
        ("src/lib.rs", library),
    ];
    let mut harness = session("rust", &files).await;
    // The server cannot write it, and cargo checks nothing without it.
    let mut cargo = std::process::Command::new(env!("CARGO"));
    assert!(cargo.args(["generate-lockfile", "--offline"]).current_dir(&harness.folder).status().unwrap().success());
    let cases = [
        ("definition", 5, "twice", "4:8 pub fn twice"),
        ("references", 4, "twice", "5:25 pub fn total"),
        ("hover", 5, "twice", "pub fn twice(n: i32) -> i32"),
        ("documentSymbol", 1, "", "  1:11 interface Shape\n    1:22 method area"),
        ("workspaceSymbol", 1, "Square", "2:12 struct Square"),
        ("implementation", 1, "Shape", "3:16 impl Shape for Square"),
        ("prepareCallHierarchy", 5, "total", "5:8 function total"),
        ("incomingCalls", 4, "twice", "5:25 in function total"),
        ("outgoingCalls", 5, "total", "4:8 function twice"),
    ];
    assert_answers(&mut harness, "src/lib.rs", &cases).await;
    // The first run of `cargo check` may still be going, and this waits for one.
    edit(&mut harness, "src/lib.rs", "2 * n", "n + n").await;
    assert_error_arrives_and_clears(&mut harness, "src/lib.rs", ["twice(2)", "twice(\"2\")"], "[E0308]").await;
    // Only the compiler finds this one.
    let moved = "{ let a = Square; drop(a); drop(a); n }";
    assert_error_arrives_and_clears(&mut harness, "src/lib.rs", ["{ n + n }", moved], "[E0382]").await;
}

#[tokio::test]
#[ignore = "needs typescript-language-server"]
async fn typescript() {
    let main = "import { twice } from './math';\ninterface Shape { area(): number }\n\
                class Square implements Shape { area() { return twice(2); } }\nconst old: number = 'old';\n";
    let math = "export function twice(n: number) { return 2 * n; }\n";
    let mut harness = session("typescript", &[("tsconfig.json", "{}"), ("main.ts", main), ("math.ts", math)]).await;
    assert_error_arrives_and_clears(&mut harness, "main.ts", ["twice(2)", "twice('2')"], "3:55 Argument of type").await;
    let cases = [
        ("definition", 3, "twice", "math.ts\n  1:17 export function twice"),
        ("references", 3, "twice", "1:10 import { twice }"),
        ("hover", 3, "twice", "twice(n: number): number"),
        ("documentSymbol", 1, "", "  3:7 class Square\n    3:33 method area"),
        ("workspaceSymbol", 1, "twice", "function twice"),
        ("implementation", 2, "Shape", "3:7 class Square"),
        ("prepareCallHierarchy", 3, "area", "3:33 method area"),
        ("incomingCalls", 3, "twice", "3:49 in method area"),
        ("outgoingCalls", 3, "area", "1:17 function twice"),
    ];
    assert_answers(&mut harness, "main.ts", &cases).await;
}

#[tokio::test]
#[ignore = "needs gopls"]
async fn gopls() {
    let main = "package shapes\n\nfunc twice(n int) int { return 2 * n }\nfunc Total() int { return twice(2) }\n\nvar Old int = \"old\"\n";
    let mut harness = session("gopls", &[("go.mod", "module shapes\n\ngo 1.20\n"), ("main.go", main)]).await;
    assert_error_arrives_and_clears(&mut harness, "main.go", ["twice(2)", "twice(\"2\")"], "4:33 cannot use").await;
    let cases = [("definition", 4, "twice", "3:6 func twice"), ("incomingCalls", 3, "twice", "4:27 in function Total")];
    assert_answers(&mut harness, "main.go", &cases).await;
}

#[tokio::test]
#[ignore = "needs bash-language-server and shellcheck"]
async fn bash_language_server() {
    let main = "#!/bin/bash\n# Says hello.\ngreet() { echo hello; }\ngreet\nlocal old=1\n";
    let mut harness = session("bash-language-server", &[("main.sh", main)]).await;
    let cases = [
        ("documentSymbol", 1, "", "3:1 function greet"),
        ("definition", 4, "greet", "3:1 greet()"),
        ("references", 3, "greet", "4:1 greet"),
        ("hover", 4, "greet", "Says hello."),
        ("workspaceSymbol", 1, "greet", "function greet"),
    ];
    assert_answers(&mut harness, "main.sh", &cases).await;
    assert_error_arrives_and_clears(&mut harness, "main.sh", ["echo hello", "echo $@"], "[SC2068]").await;
}

#[tokio::test]
#[ignore = "needs pyright"]
async fn pyright_does_not_describe_what_is_denied() {
    let files = [
        (".hilt/config.json", r#"{"permissions": {"deny": ["Read(private.py)"]}}"#),
        ("private.py", "def plan():\n    'Buy at 4711.'\n"),
        ("main.py", "from private import plan\nplan()\n"),
    ];
    let mut harness = session("pyright", &files).await;
    harness.set_mode(Mode::Yolo).await.unwrap();
    assert_answers(&mut harness, "main.py", &[("hover", 2, "plan", "withheld")]).await;
}
