//! The flag, and a server's end when hilt is killed. The feature's own tests have the rest.

use std::{fs::File, io::Read, process::Command};

use hilt_testkit::server::{Dialect, Reply};
use serde_json::json;

use crate::program::Program;

fn writing_for(server: &str) -> Program {
    let program =
        Program::chat([Reply::call("write", json!({"path": "a.toy", "content": "one"})), Reply::text("Done.")]);
    let toy = json!({"command": ["sh", "-c", server], "extensions": ["toy"], "wait_ms": 60_000});
    program.configure(
        &json!({"provider": "test", "providers": {"test": program.provider(Dialect::Chat)}, "lsp": {"toy": toy}}),
    );
    program
}

#[test]
fn a_server_needs_trust_and_no_lsp_overrules_the_settings() {
    for (flags, starts, remark) in [
        (&["--trust"][..], true, "without the language server toy"),
        (&[], false, "Skipped the language server toy"),
        (&["--trust", "--no-lsp"], false, ""),
    ] {
        let program = writing_for("touch started");
        let ran = program.run(&[flags, &["--yolo", "-p", "go"]].concat());
        ran.assert_answers("Done.");
        assert_eq!(program.path("started").exists(), starts, "{flags:?}");
        assert!(ran.stderr.contains(remark), "{}", ran.stderr);
    }
}

#[test]
fn a_server_that_ignores_the_end_of_its_input_does_not_outlive_a_killed_hilt() {
    // hilt's first message shows that the start is complete.
    let program = writing_for("read -r header; sleep 600 3> alive & wait");
    assert!(Command::new("mkfifo").arg(program.path("alive")).status().unwrap().success());
    let mut hilt = program.command(&["--yolo", "--trust", "-p", "go"]).spawn().unwrap();
    let mut alive = File::open(program.path("alive")).unwrap();
    hilt.kill().unwrap();
    hilt.wait().unwrap();
    let killed = std::time::Instant::now();
    alive.read_to_end(&mut Vec::new()).unwrap();
    assert!(killed.elapsed().as_secs() < 60);
}
