use std::process::Command;

use hilt_testkit::Harness;
use serde_json::json;

use crate::{CART, CHECKOUT, ask, assert_says, shop};

fn git(harness: &Harness, words: &[&str]) {
    let mut command = Command::new("git");
    command.args(["-c", "user.name=a", "-c", "user.email=a@example.com"]).args(words).current_dir(&harness.folder);
    assert!(command.env("HOME", &*harness.dirs.home).output().unwrap().status.success(), "{words:?}");
}

/// The working folder is a subfolder of the repository.
pub(crate) fn commit(harness: &Harness) {
    git(harness, &["init", "-q", "-b", "main", ".."]);
    git(harness, &["add", "."]);
    git(harness, &["commit", "-qm", "Change"]);
}

#[tokio::test]
async fn changes_are_rated_and_gaps_are_named() {
    let mut harness = shop().file("shop/old.py", "def legacy(): pass\n").file("run.py", "\nlegacy()\n").start().await;
    commit(&harness);
    harness.write("shop/checkout.py", CHECKOUT.replace('\n', "\r\n"));
    assert_says(&ask(&mut harness, "review", "").await, &["No source file differs from HEAD"]);

    git(&harness, &["checkout", "-qb", "work"]);
    harness.write(
        "shop/cart.py",
        CART.replace("round_price(price)", "round_price(price, digits)").replace("_forgotten", "_renamed"),
    );
    harness.write("shop/login.py", "def check_password():\n    pass\n");
    std::fs::remove_file(harness.path("shop/old.py")).unwrap();
    let answer = ask(&mut harness, "review", "").await;
    assert_says(&answer, &["files: 3, changed symbols: 3", "round_price [", "signature changed, 1 user, 1 test]"]);
    assert_says(&answer, &["check_password [", "new, 0 users, 0 tests, sensitive name]", "_renamed [low"]);
    let parts = [
        "Removed",
        "legacy [still named in 1 place, such as run.py:2]",
        "_forgotten [named nowhere now]",
        "Test gaps",
        "(2)",
        "Unchanged",
        "Cart.total",
        "Tests to run",
        "test_shop.py",
        "main",
    ];
    assert_says(&answer, &parts);

    commit(&harness);
    assert_eq!(harness.call("code", json!({"action": "review", "base": "main"})).await.text.to_string(), answer);
    for base in ["nowhere", "--output=x"] {
        let refused = harness.call("code", json!({"action": "review", "base": base})).await;
        assert!(refused.is_error && refused.text.contains(base), "{refused:?}");
    }
}

#[tokio::test]
async fn named_files_need_no_git_and_before_the_first_commit_all_is_new() {
    let mut harness = shop().start().await;
    assert_says(&ask(&mut harness, "review", "").await, &["no git repository", "name the files"]);
    assert_says(
        &ask(&mut harness, "review", "shop/checkout.py, tests").await,
        &["changed symbols: 4", "Test gaps", "show"],
    );
    git(&harness, &["init", "-q"]);
    assert_says(&ask(&mut harness, "review", "").await, &["function pay [", "new, 1 user, 1 test]"]);
}

#[cfg(unix)]
#[tokio::test]
async fn nothing_that_the_repository_configures_is_run() {
    let mut harness = shop().file(".gitattributes", "*.py filter=x diff=x\n").start().await;
    commit(&harness);
    let marker = harness.path("../ran");
    for key in ["core.fsmonitor", "core.pager", "diff.external", "diff.x.textconv", "filter.x.clean", "filter.x.smudge"]
    {
        git(&harness, &["config", key, &format!("touch {}; cat", marker.display())]);
    }
    harness.write("shop/cart.py", CART.replace("price, 2", "price, 3"));
    assert_says(&ask(&mut harness, "review", "").await, &["round_price"]);
    assert!(!marker.exists());
}
