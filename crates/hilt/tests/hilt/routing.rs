//! Escalation, and the chain of fallbacks.

use hilt_testkit::server::{Dialect, Reply, Server};
use serde_json::{Value, json};

use crate::program::{Program, bash};

const SPENT: &str = r#"{"error": {"code": "insufficient_quota", "message": "You exceeded your current quota"}}"#;

/// The settings get the providers `test`, `other`, and `locked`, which lacks its key.
fn with_another(program: &Program, mut settings: Value, script: impl IntoIterator<Item = Reply>) -> Server {
    let server = Server::start(script);
    let (other, mut locked) = (server.provider(Dialect::Anthropic), server.provider(Dialect::Chat));
    locked["api_key_env"] = json!("NO_SUCH_KEY");
    settings["providers"] = json!({"test": program.provider(Dialect::Responses), "other": other, "locked": locked});
    settings["provider"] = json!("test");
    program.configure(&settings);
    server
}

fn blunder(number: u32) -> Reply {
    Reply::call("bash", format!("<<{number}"))
}

#[test]
fn a_blunder_sends_one_step_up_as_often_as_allowed_and_breaks_no_cache() {
    let program = Program::chat([blunder(1), blunder(2), blunder(3), Reply::text("Done.")]);
    let settings = json!({"escalation_provider": "other", "max_escalations": 2});
    let strong = with_another(&program, settings, [bash("touch one").reasoning("Hm."), bash("touch two")]);
    let ran = program.run(&["--yolo", "-v", "-p", "go"]);
    ran.assert_answers("Done.");
    assert!(ran.stderr.contains("Escalating one step to other, as a call of bash could not be repaired (2 of 2)"));
    assert!(program.path("one").exists() && program.path("two").exists());
    for server in [&program.server, &strong] {
        server.assert_valid();
        server.assert_each_turn_extends_the_last();
    }

    program.server.play([blunder(4), Reply::text("Alone.")]);
    program.run(&["-c", "-p", "more"]).assert_answers("Alone.");
    assert_eq!(strong.turns().len(), 2);
}

#[test]
fn a_write_with_syntax_errors_sends_one_step_up() {
    let write = |content: &str| Reply::call("write", json!({"path": "a.py", "content": content}).to_string());
    let program = Program::chat([write("a = (1\n"), Reply::text("Done.")]);
    let _strong = with_another(&program, json!({"escalation_provider": "other"}), [write("a = 1\n")]);
    let ran = program.run(&["--yolo", "-v", "-p", "go"]);
    ran.assert_answers("Done.");
    assert!(ran.stderr.contains("Escalating one step to other, as a write had syntax errors"), "{}", ran.stderr);
    assert_eq!(std::fs::read(program.path("a.py")).unwrap(), b"a = 1\n");
}

#[test]
fn a_failed_escalation_comes_back_down() {
    let program = Program::chat([blunder(1), Reply::text("Done.")]);
    let _unused = with_another(&program, json!({"escalation_provider": "locked"}), []);
    let ran = program.run(&["-p", "go"]);
    ran.assert_answers("Done.");
    assert!(ran.stderr.contains("NO_SUCH_KEY"), "{}", ran.stderr);
}

#[test]
fn a_spent_quota_and_a_long_outage_go_down_the_chain_and_stay_there() {
    for failures in [vec![Reply::raw(429, SPENT)], (0..9).map(|_| Reply::error(503, "Down")).collect()] {
        let program = Program::chat([bash("true")].into_iter().chain(failures));
        let settings = json!({"fallback_providers": ["locked", "other/second-model"]});
        let spare = with_another(&program, settings, [bash("echo 2"), Reply::text("Done.")]);
        let ran = program.run(&["--yolo", "-p", "go"]);
        ran.assert_answers("Done.");
        assert!(ran.stderr.contains("Going on with second-model (other)"), "{}", ran.stderr);
        assert_eq!((program.server.replies_left(), &spare.turns()[1].body["model"]), (0, &json!("second-model")));

        program.server.play([Reply::text("Back.")]);
        program.run(&["-c", "-p", "more"]).assert_answers("Back.");
        program.server.assert_each_turn_extends_the_last();
    }
}

#[test]
fn the_chain_ends_and_hides_no_fault_of_the_users() {
    let program = Program::chat([Reply::error(401, "Bad key"), Reply::raw(429, SPENT)]);
    let spare = with_another(&program, json!({"fallback_providers": ["other"]}), [Reply::error(404, "No model")]);
    assert_eq!((program.run(&["-p", "go"]).code, spare.requests().len()), (3, 0));
    let ran = program.run(&["-p", "go"]);
    assert!(ran.code == 4 && ran.stderr.contains("quota") && ran.stderr.contains("No model"), "{}", ran.stderr);

    with_another(&program, json!({"fallback_providers": ["nobody"]}), []);
    program.run(&["-p", "go"]).assert_fails(2, &["fallback_providers", "nobody"]);
}

#[test]
fn the_conversation_is_not_compacted_for_an_escalation() {
    let program = Program::chat([blunder(1), Reply::text("Done.")]);
    let small = with_another(&program, json!({"escalation_provider": "other"}), [Reply::overflow()]);
    program.run(&["-p", "go"]).assert_answers("Done.");
    assert_eq!((small.requests().len(), program.server.requests().len()), (1, 2));
    program.server.assert_each_turn_extends_the_last();
}
