//! `hilt graph`.

use hilt_testkit::server::Reply;
use serde_json::{Value, json};

use crate::program::Program;

fn shop(script: impl IntoIterator<Item = Reply>) -> Program {
    let program = Program::chat(script);
    program.write("shop.py", "def pay():\n    print('\u{1b}[2J')\n");
    program.write("app/main.py", "from shop import pay\n\ndef main(thing):\n    pay()\n    thing.pay()\n");
    program
}

#[test]
fn the_graph_is_built_and_asked_without_a_model_or_trust() {
    let program = shop([]);
    program.configure(&json!({}));
    let built = |verb: &str| program.run(&["graph", verb, "--json"]).json()["figures"]["parsed_now"].clone();
    assert_eq!([built("build"), built("build"), built("rebuild")], [2, 0, 2]);
    let call = r#"{"file":"app/main.py","line":4,"name":"pay","target_file":"shop.py"}"#;
    program.run(&["graph", "calls", "--json"]).assert_answers(call);
    let callers = program.run(&["graph", "callers", "pay", "--json"]).json();
    assert_eq!(callers["sections"][0]["entries"], json!([{"path": "app/main.py", "lines": [4], "name": "main"}]));
    program
        .run(&["graph", "body", "pay"])
        .assert_answers("shop.py:1-2 function pay\n1\tdef pay():\n2\t    print('\\u{1b}[2J')");
    program.run(&["graph", "callers", "pey"]).assert_fails(2, &["Did you mean: pay (shop.py:1)?"]);
    assert_eq!(program.run(&["graph", "callers", "pey", "--json"]).json()["exit_code"], 2);
    assert!(program.run(&["graph", "rebuild"]).stdout.contains("Manifests such as"));
    assert!(program.run(&["doctor"]).stdout.contains("This folder's code graph takes"));
}

#[test]
fn calls_come_whole_across_pages() {
    let program = shop([]);
    (0..3).for_each(|file| {
        program.write(&format!("{file}.py"), &format!("from shop import pay\n{}", "pay()\n".repeat(6000)))
    });
    let calls = program.run(&["graph", "calls", "--json"]).stdout;
    let calls: Vec<Value> = calls.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((calls.len(), &calls[18_000]["file"]), (18_001, &json!("app/main.py")));
}

#[test]
fn the_home_folder_is_refused() {
    let program = shop([]);
    let ran: crate::program::Ran =
        program.command(&["graph"]).current_dir(program.path("../home")).output().unwrap().into();
    ran.assert_fails(2, &["home folder", "project's folder"]);
}

#[test]
fn a_folder_of_secrets_is_refused() {
    let program = shop([]);
    program.write("../home/.ssh/keys.py", "def key():\n    return 'hush'\n");
    let mut command = program.command(&["graph", "body", "key"]);
    let ran: crate::program::Ran = command.current_dir(program.path("../home/.ssh")).output().unwrap().into();
    ran.assert_fails(2, &["The code graph", "read this folder"]);
}

#[test]
fn the_model_asks_without_approval() {
    let program = shop([Reply::call("code", json!({"action": "callers", "target": "pay"})), Reply::text("Done.")]);
    program.run(&["-p", "Who pays?"]).assert_answers("Done.");
    assert!(program.server.turns()[1].text.contains("app/main.py:4 main"));
}
