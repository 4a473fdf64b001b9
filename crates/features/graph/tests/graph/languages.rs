//! Where a language needs more than edges: interfaces, prototypes, overloads and the names of things.

use hilt_graph::CodeGraph;
use hilt_testkit::Harness;

use crate::{ask, assert_says};

async fn project(files: &[(&str, &str)]) -> Harness {
    files
        .iter()
        .fold(Harness::builder().with(CodeGraph), |builder, (path, text)| builder.file(path, text))
        .start()
        .await
}

#[track_caller]
fn assert_omits(answer: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(!answer.contains(part), "`{part}` in:\n{answer}"));
}

#[tokio::test]
async fn a_go_type_matches_the_interfaces_whose_methods_it_has() {
    let api = "package p\ntype Putter interface { Put() }\ntype Store interface {\n\tPutter\n\tGet() int\n}\n\
               func Load(s Store) int { return s.Get() }\n";
    let types = "package p\ntype Mem struct{ base }\nfunc (m *Mem) Get() int { return 1 }\n\
                 type base struct{}\nfunc (base) Put() {}\ntype Half int\nfunc (Half) Get() int { return 2 }\n";
    let mut hilt = project(&[("go.mod", "module p\n"), ("api.go", api), ("types.go", types)]).await;
    assert_says(&ask(&mut hilt, "callers", "Mem.Get").await, &["by method names", "api.go:7 Load [through Store.Get]"]);
    assert_says(&ask(&mut hilt, "impact", "Mem.Get").await, &["Load", "matched by method names"]);
    assert_omits(&ask(&mut hilt, "callers", "Half.Get").await, &["Load"]);
    for (target, implementer) in [("Store", "types.go:2 struct Mem"), ("Store.Get", "types.go:3 method Mem.Get")] {
        assert_says(&ask(&mut hilt, "callers", target).await, &["going by method names (1)", implementer]);
    }
    assert_says(&ask(&mut hilt, "definition", "Half").await, &["type Half"]);
}

#[tokio::test]
async fn a_prototype_leads_to_its_definition() {
    let mut hilt = project(&[
        ("a.h", "#pragma once\nint add(int, int);\nint elsewhere(void);\n"),
        ("a.c", "#include \"a.h\"\nint add(int a, int b) { return a + b; }\n"),
        ("main.c", "#include \"a.h\"\nint main(void) { return add(1, elsewhere()); }\n"),
        ("own.c", "static int elsewhere(void) { return 0; }\n"),
        ("b.hpp", "class Box {\npublic:\n  void put(int n = 1);\n  void put(const Box &other);\n};\n"),
        ("b.cpp", "#include \"b.hpp\"\nvoid Box::put(const Box &b) {}\nvoid Box::put(int count) {}\n"),
    ])
    .await;
    for target in ["a.h:2", "add"] {
        let answer = ask(&mut hilt, "callers", target).await;
        assert_says(&answer, &["a.c:2", "Callers (1)", "main.c:2"]);
        assert_omits(&answer, &["could also mean"]);
    }
    assert_says(&ask(&mut hilt, "definition", "add").await, &["a.c:2", "Declared at", "a.h:2"]);
    for (target, meant) in [("a.h:3", "a.h:3"), ("b.hpp:3", "b.cpp:3"), ("b.hpp:4", "b.cpp:2")] {
        let answer = ask(&mut hilt, "body", target).await;
        assert!(answer.starts_with(meant) && !answer.contains("could also mean"), "{target}: {answer}");
    }
}

#[tokio::test]
async fn namesakes_are_told_apart() {
    let class = |name| format!("class {name} {{\n  static void of(A a) {{}}\n  static void of(B b) {{}}\n}}\n");
    let user = "class User {\n  void ours() { Row.of(Lib.x()); }\n  void theirs() { Token.of(Lib.x()); }\n}\n";
    let nested = "def one():\n    def inner(): pass\ndef two():\n    def inner(): pass\n";
    let files = [("Row.java", &*class("Row")), ("Token.java", &class("Token")), ("User.java", user), ("a.py", nested)];
    let mut hilt = project(&files).await;
    let answer = ask(&mut hilt, "callers", "Row.of").await;
    assert_says(&answer, &["could not be resolved", "User.ours", "could also mean", "Row.java:3", "(B b)"]);
    assert_omits(&answer, &["theirs"]);
    assert_says(&ask(&mut hilt, "body", "inner").await, &["one.inner", "could also mean", "two.inner"]);
    assert!(ask(&mut hilt, "body", "two.inner").await.starts_with("a.py:4"));
}

#[tokio::test]
async fn things_are_called_what_they_are() {
    let layer = "class Layer:\n    @property\n    def size(self): return 1\n\
                 \x20   def test_capability(self): return self.size\n";
    let files = [("a.rs", "struct Point { x: u8 }\n"), ("a.c", "union Cell { int x; };\n"), ("layer.py", layer)];
    let mut hilt = project(&files).await;
    assert_says(&ask(&mut hilt, "stats", "").await, &["Kinds", "class", "struct", "union"]);
    let answer = ask(&mut hilt, "callers", "size").await;
    assert_says(&answer, &["Read or set by (1)", "Layer.test_capability"]);
    assert_omits(&answer, &["No call"]);
    assert_says(&ask(&mut hilt, "tests", "size").await, &["No test is known"]);
}
