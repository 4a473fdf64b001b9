//! What may not be read does not come out of the graph either.

use std::ops::Deref;

use hilt_ext::protocol::method::graph::{ACTIONS, ListCalls};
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
    for (_, action, _) in ACTIONS {
        for target in ["", "pay", "total", "Cart", "Cart.total", "shop/checkout.py", "Husk", "ush"] {
            let input = json!({"action": action, "target": target, "detail": "full"});
            let answer = harness.call("code", input).await.text.to_lowercase();
            assert!(!answer.contains("hush") && !answer.contains("private/"), "{action} {target}: {answer}");
        }
    }
    assert_says(&ask(&mut harness, "body", "private/vault.py").await, &["no file", "1 secret or guarded file"]);
    let calls = harness.deref().call(ListCalls::default()).await.unwrap().calls;
    assert!(!calls.is_empty() && calls.iter().all(|call| !call.file.contains("vault")), "{calls:?}");
}
