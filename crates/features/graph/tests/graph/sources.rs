//! How the text of a file comes into an answer, and why a file may not.

use hilt_graph::CodeGraph;
use hilt_testkit::{Builder, Harness, KEY};
use serde_json::json;

use crate::{ask, assert_says};

fn project() -> Builder {
    Harness::builder().with(CodeGraph)
}

#[tokio::test]
async fn no_cut_leaves_half_of_a_key() {
    // One of these puts the key across each limit.
    let line = |pad| format!("def f{pad}({}=\"{KEY}\"): return g()\n", "a".repeat(pad));
    let pads = || (60..520).step_by(3);
    let mut hilt = project().file("a.py", pads().map(line).collect::<String>() + "def g(): pass\n").start().await;
    for (action, target, detail) in [
        ("symbols", "a.py", "summary"),
        ("symbols", "a.py", "full"),
        ("body", "a.py", "full"),
        ("callers", "g", "full"),
    ] {
        let answer = hilt.call("code", json!({"action": action, "target": target, "detail": detail})).await.text;
        assert!(answer.contains("f60(") && !answer.contains(&format!("\"{}", &KEY[..4])), "{action}: {answer}");
    }
}

#[tokio::test]
async fn a_signature_is_one_line_without_comments() {
    let python = "def f(\n    a,  # it's first\n    b='# kept',\n):  # noqa\n    pass\n";
    let rust = "fn g<'a>(\n    a: &'a str, // first\n    /* second */ b: u8,\n) {}\n";
    let mut hilt = project().file("a.py", python).file("a.rs", rust).start().await;
    assert!(ask(&mut hilt, "definition", "f").await.trim_end().ends_with("def f(a, b='# kept')"));
    assert_says(&ask(&mut hilt, "definition", "g").await, &["fn g<'a>(a: &'a str, b: u8)"]);
}

#[tokio::test]
async fn a_long_literal_is_code_and_what_the_parser_gives_up_on_is_left_out() {
    let literals = format!("CSS = '{}'\nN = [{}]\ndef real(): pass\n", "a{b:c;}".repeat(2000), "1, ".repeat(3000));
    let tangled = format!("function lost() {{}}\n{}", "a<\n".repeat(600));
    let mut hilt = project().file("data.py", literals).file("tangled.ts", tangled).start().await;
    assert_says(&ask(&mut hilt, "definition", "real").await, &["data.py:3"]);
    assert_says(&ask(&mut hilt, "stats", "").await, &["Left out (1)", "tangled.ts", "too complex"]);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn files_with_odd_names_are_counted() {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt};

    let builder = project().file("a\nb.py", "").file("a\nb.txt", "").file("ignored\n.py", "");
    let mut hilt = builder.file(".gitignore", "ignored*\n").start().await;
    std::fs::write(hilt.path("").join(OsStr::from_bytes(b"caf\xe9.py")), "").unwrap();
    assert_says(&ask(&mut hilt, "stats", "").await, &["Left out (2)", r"a\nb.py", "oddly named", r"caf\xE9.py"]);
}

#[tokio::test]
async fn files_are_decoded_as_read_does() {
    let builder = project().file("latin.py", b"def caf\xe9():\n    return 'd\xe9j\xe0 vu'\n");
    let mut hilt = builder.file("mac.py", "def one():\r    pass\rdef two():\r    pass\r").start().await;
    assert_says(&ask(&mut hilt, "body", "café").await, &["latin.py:1", "déjà vu"]);
    assert_says(&ask(&mut hilt, "definition", "two").await, &["mac.py:3-4"]);
    crate::review::commit(&hilt);
    let review = ask(&mut hilt, "review", "").await;
    assert!(!review.contains("latin.py") && !review.contains("mac.py"), "{review}");
}
