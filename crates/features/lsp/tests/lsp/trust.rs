//! A trusted project's entry runs only in a form that the user has accepted.

use hilt_ext::protocol::{Answer, PromptBody, method::trust::ChangeTrust};
use hilt_testkit::{Builder, Harness};
use serde_json::json;

use crate::{toy, untrusted, warnings, write};

fn settings(says: &str) -> String {
    let mut server = toy("");
    server["env"]["SAYS"] = json!(says);
    json!({ "lsp": { "toy": server, "clangd": { "disabled": true } } }).to_string()
}

/// Trusted while its server said "before".
async fn changed_project(builder: Builder) -> Harness {
    let mut harness = builder.start().await;
    harness.write(".hilt/config.json", settings("before"));
    hilt_client::Session::call(&harness, ChangeTrust::Grant).await.unwrap();
    assert!(write(&mut harness, "first.toy", "BAD").await.ends_with("before"));
    harness.write(".hilt/config.json", settings("after"));
    harness.resume().await;
    harness
}

#[tokio::test]
async fn an_unattended_run_names_a_changed_entry_and_skips_it_until_it_is_accepted() {
    let mut harness = changed_project(untrusted(json!({}))).await;
    assert_eq!(write(&mut harness, "a.toy", "BAD").await + &write(&mut harness, "b.toy", "BAD").await, "");
    let [notice] = &warnings(&harness)[..] else { panic!("{:?}", harness.notices()) };
    assert!(notice.contains(": lsp.toy in .hilt/config.json. Run `hilt trust`"), "{notice}");

    let (other, _) = harness.client.open(harness.open.clone()).await.unwrap();
    assert!(other.call(ChangeTrust::Grant).await.unwrap().changed.is_empty());
    assert!(write(&mut harness, "c.toy", "BAD").await.ends_with("after"));

    harness.write(".hilt/config.json", format!("// As it was.\n{}", settings("before")));
    harness.resume().await;
    assert!(write(&mut harness, "d.toy", "BAD").await.ends_with("before"));
}

#[tokio::test]
async fn the_user_is_shown_the_entry_and_accepts_no_later_one() {
    let mut harness = changed_project(untrusted(json!({}))).await;
    harness.open.attendance = hilt_ext::protocol::Attendance::Attended;
    for (says, next) in [("after", "later"), ("later", "later")] {
        harness.resume().await;
        let prompt = harness.prompt().await;
        let shown = format!("\"SAYS\":\"{says}\"");
        assert!(
            matches!(&prompt.body, PromptBody::Choice { view: Some(view), .. } if view.to_string().contains(&shown))
        );
        harness.write(".hilt/config.json", settings(next));
        harness.answer(prompt.id, Answer::Chosen { index: 0 }).await.unwrap();
        if says == next {
            assert!(write(&mut harness, "a.toy", "BAD").await.ends_with("later"));
        }
    }
}

#[tokio::test]
async fn trust_for_one_run_covers_every_entry() {
    let mut harness = changed_project(untrusted(json!({})).trusted()).await;
    assert!(write(&mut harness, "a.toy", "BAD").await.ends_with("after"));
}
