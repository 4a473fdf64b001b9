//! What may not be read does not come out of the graph either.

use std::ops::Deref;

use hilt_ext::protocol::{
    Mode,
    method::graph::{ACTIONS, Action, AskGraph, ListCalls},
};
use hilt_permissions::Permissions;
use serde_json::json;

use crate::{ask, assert_says, shop};

const VAULT: &str = "from shop.cart import Cart\nfrom shop.checkout import pay\n\n\
                     class Hush(Cart):\n    def total(self):\n        pay(self)\n\ndef _hush_pay(x):\n    x.total()\n";

#[tokio::test]
async fn no_answer_tells_of_a_file_that_may_not_be_read() {
    let builder = shop().with(Permissions).file("private/vault.py", VAULT).file("private/old.py", "def hush(): pass\n");
    let rules = json!({"permissions": {"deny": ["Read(./private/**)"]}}).to_string();
    let mut harness = builder.file("../home/.config/hilt/config.json", rules).start().await;
    crate::review::commit(&harness);
    std::fs::remove_file(harness.path("private/old.py")).unwrap();
    harness.write("private/vault.py", format!("{VAULT}def hush_more(): pass\n"));
    harness.write("shop/new.py", "def fresh(): pass\n");
    for (_, action, _) in ACTIONS {
        let mut answered = 0;
        for target in ["", "pay", "total", "Cart", "Cart.total", "shop/checkout.py", "Husk", "ush"] {
            let input = json!({"action": action, "target": target, "detail": "full"});
            let result = harness.call("code", input).await;
            answered += usize::from(!result.is_error);
            let answer = result.text.to_lowercase();
            assert!(!answer.contains("hush") && !answer.contains("private/"), "{action} {target}: {answer}");
        }
        assert!(answered > 0, "{action} always failed");
    }
    assert_says(&ask(&mut harness, "callers", "pay").await, &["shop/checkout.py:17 main", "test_pay"]);
    assert_says(&ask(&mut harness, "review", "").await, &["files: 1", "function fresh"]);
    assert_says(&ask(&mut harness, "dead_code", "").await, &["unless used in 1 file that could not", "_forgotten"]);
    assert_says(&ask(&mut harness, "body", "private/vault.py").await, &["no file", "1 secret or guarded file"]);
    let calls = harness.deref().call(ListCalls::default()).await.unwrap().calls;
    assert!(!calls.is_empty() && calls.iter().all(|call| !call.file.contains("vault")), "{calls:?}");
}

#[tokio::test]
async fn the_user_is_refused_where_the_model_would_be_denied_or_asked() {
    let body = || AskGraph { action: Action::Body, target: "pay".to_owned(), ..AskGraph::default() };
    for (list, rule, said) in [
        ("allow", "Read", "return cart.total()"),
        ("deny", "Read", "may not read"),
        ("deny", "code", "may not read"),
        ("ask", "Read", "change the permission rules"),
        ("ask", "Read(**)", "change the permission rules"),
    ] {
        let rules = json!({"permissions": {list: [rule]}}).to_string();
        let builder = shop().with(Permissions).mode(Mode::Standard);
        let harness = builder.file("../home/.config/hilt/config.json", rules).start().await;
        let answer = harness.deref().call(body()).await.map_or_else(|error| error.to_string(), |it| it.to_string());
        assert_says(&answer, &[said]);
        assert_eq!(harness.deref().call(ListCalls::default()).await.is_ok(), list == "allow");
    }
}
