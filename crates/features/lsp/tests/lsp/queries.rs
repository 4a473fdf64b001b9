//! The tool and the method. `real` has all nine operations against real servers.

use hilt_ext::protocol::method::lsp::{Operation, Query};
use hilt_testkit::{Harness, call, say};
use serde_json::{Value, json};

use crate::{ask, log, sent, session, toy};

fn finding_in(files: &str) -> Value {
    let mut server = toy("");
    server["env"]["FILES"] = json!(files);
    server
}

#[tokio::test]
async fn a_position_is_a_column_in_characters_or_a_name() {
    let mut harness =
        session(toy("")).file("a.toy", "\u{feff}one\r\n😀 subtotal + cart.total + total\r\n").start().await;
    let cases = [
        (json!({ "line": 2, "column": 3 }), "at\n\n{\"line\": 1, \"character\": 3}\\u{1b}[2J"),
        (json!({ "line": 2, "symbol": "total" }), "\"character\": 19}"),
        (json!({ "line": 2, "symbol": "cart.total" }), "\"character\": 19}"),
        (json!({ "line": 2, "symbol": "total", "column": 25 }), "\"character\": 27}"),
        (json!({ "line": 0, "column": 1 }), "a.toy has the lines 1 to 2."),
        (json!({ "line": 1, "column": 9 }), "Line 1 of a.toy has the columns 1 to 3."),
        (json!({ "line": 1, "symbol": "total" }), "Line 1 of a.toy does not have that name."),
        (json!({ "line": 1 }), "needs a symbol on the line, or a column."),
        (json!({ "path": "b.toy" }), "b.toy is not a text file of up to 2 MB."),
        (json!({ "operation": "implementation", "line": 1, "column": 1 }), "toy does not support that."),
    ];
    for (fields, expected) in cases {
        let mut input = json!({ "operation": "hover", "path": "a.toy" });
        input.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        let answer = ask(&mut harness, input).await;
        assert!(answer.contains(expected), "{fields}: {answer}");
    }
}

#[tokio::test]
async fn an_answer_quotes_only_the_project_and_leaves_out_what_is_denied() {
    let servers = json!({ "toy": finding_in("a.toy private.toy ../library.toy") });
    let settings = json!({ "lsp": servers, "permissions": { "deny": ["Read(private.toy)"] } });
    let builder = Harness::builder().with(hilt_permissions::Permissions).with(hilt_lsp::LanguageServers).trusted();
    let builder = builder.file(".hilt/config.json", settings.to_string()).file("a.toy", "total\n  😀 total\n");
    let mut harness = builder.file("private.toy", "total = 7").file("../library.toy", "total = 8").start().await;

    let answer = ask(&mut harness, json!({ "operation": "references", "path": "a.toy", "line": 1, "column": 1 })).await;
    let library = harness.path("../library.toy");
    assert_eq!(answer, format!("{}\n  1:1\na.toy\n  1:1 total\n  2:5 😀 total", library.display()));

    let query = |path: &str| Query {
        operation: Operation::References,
        path: path.into(),
        line: Some(1),
        column: Some(1),
        symbol: None,
    };
    let found = hilt_client::Session::call(&harness, query("a.toy")).await.unwrap();
    assert_eq!(Vec::from_iter(found.places.iter().map(|place| (place.line, place.column))), [(1, 1), (1, 1), (2, 5)]);
    assert!(hilt_client::Session::call(&harness, query("private.toy")).await.is_err());
}

#[tokio::test]
async fn a_long_answer_is_cut_and_says_so() {
    let mut harness = session(finding_in("a.toy")).file("a.toy", "total\n".repeat(700)).start().await;
    let answer = ask(&mut harness, json!({ "operation": "references", "path": "a.toy", "line": 1, "column": 1 })).await;
    assert!(answer.ends_with("  500:1 total\n[200 more are left out.]"), "{answer}");
}

#[tokio::test]
async fn a_cancelled_question_is_withdrawn() {
    let mut harness = session(toy("")).file("a.toy", "one").start().await;
    let input = |operation: &str| json!({ "operation": operation, "path": "a.toy", "line": 1, "column": 1 });
    harness.start("Look.", [call("lsp", input("definition")), say("Done.")]).await;
    while !std::fs::read_to_string(harness.path("../log")).is_ok_and(|log| log.contains("textDocument/definition")) {
        tokio::task::yield_now().await;
    }
    harness.cancel().await.unwrap();
    harness.outcome().await;
    ask(&mut harness, input("hover")).await;
    let withdrawn = Vec::from_iter(sent(&harness, "$/cancelRequest").iter().map(|it| it["params"]["id"].clone()));
    assert_eq!(withdrawn, [sent(&harness, "textDocument/definition")[0]["id"].clone()], "{:?}", log(&harness));
}
