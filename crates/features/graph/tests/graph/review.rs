use std::process::Command;

use hilt_testkit::Harness;
use serde_json::json;

use crate::{CART, CHECKOUT, TESTS, ask, assert_says, shop};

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

#[tokio::test]
async fn a_changed_file_that_is_left_out_is_listed_as_not_analysed() {
    let large = format!("def big(): pass\n{}", "# filler\n".repeat(240_000));
    let builder = shop().file("big.py", large.clone()).file("shrunk.py", large.clone()).file("a.min.js", "f()");
    let settings = json!({"graph": {"exclude": ["vendor/"]}}).to_string();
    let mut harness = builder.file("vendor/v.py", "").file("../home/.config/hilt/config.json", settings).start().await;
    commit(&harness);
    harness.write("shrunk.py", "");
    assert_says(&ask(&mut harness, "review", "").await, &["files: 1", "shrunk.py", "too large before"]);
    for (path, text) in
        [("big.py", &*format!("{large}x")), ("b.min.js", "g()"), ("vendor/v.py", "x"), ("shop/cart.py", "\0")]
    {
        harness.write(path, text);
    }
    let answer = ask(&mut harness, "review", "").await;
    assert_says(&answer, &["not analysed (5)", "minified", "too large", "cart.py", "binary", "v.py", "not indexed"]);
    assert!(!answer.contains("Removed"), "{answer}");
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn files_with_odd_names_are_not_taken_for_removed() {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt};
    let mut harness = shop().start().await;
    for name in [&b"caf\xe9.py"[..], b"two\nlines.py"] {
        std::fs::write(harness.folder.join(OsStr::from_bytes(name)), "def odd(): pass\n").unwrap();
    }
    commit(&harness);
    assert_says(&ask(&mut harness, "review", "").await, &["No source file differs"]);
}

#[tokio::test]
async fn overloads_are_paired_by_signature_and_long_signatures_are_compared_whole() {
    let class = |first: &str| format!("class A {{\n{first}  void f(int a) {{ }}\n  void f(String s) {{ }}\n}}\n");
    let long = |last: &str, body: &str| {
        let parameters: String = (0..30).map(|at| format!("parameter_{at}, ")).collect();
        format!("def wide({parameters}{last}): return 1\ndef same({parameters}z): return {body}\n")
    };
    let mut harness = shop().file("A.java", class("")).file("long.py", long("y", "1")).start().await;
    commit(&harness);
    harness.write("A.java", class("  void f(long n) { }\n"));
    harness.write("long.py", long("y, z", "2"));
    let answer = ask(&mut harness, "review", "").await;
    let says = |place: &str, what: &str| answer.lines().any(|line| line.contains(place) && line.contains(what));
    assert!(says("2 method A.f", "new,") && says("wide", "signature changed") && says("same", ": 0 users"), "{answer}");
    assert_says(&answer, &["changed symbols: 3"]);
}

#[tokio::test]
async fn a_scope_that_matches_nothing_is_refused_and_a_miss_names_the_repository() {
    let mut harness = shop().file("gone.py", "def gone(): pass\n").start().await;
    commit(&harness);
    std::fs::remove_file(harness.path("gone.py")).unwrap();
    let review = |target| json!({"action": "review", "target": target, "base": "HEAD"});
    let refused = harness.call("code", review("shop nosuch.py")).await;
    assert!(refused.is_error && refused.text.contains("no source file in `nosuch.py`"), "{refused:?}");
    assert_says(&harness.call("code", review("gone.py")).await.text, &["Removed", "function gone"]);
    let top = format!("start hilt in {}.", harness.folder.real().parent().unwrap());
    assert_says(&ask(&mut harness, "callers", "elsewhere").await, &["Only this folder is indexed", &top]);
}

#[tokio::test]
async fn what_is_gone_and_still_named_comes_first() {
    let mut harness = shop().start().await;
    commit(&harness);
    harness.write("shop/cart.py", CART.replace("def round_price", "def rounded"));
    let parts = [
        "riskiest first (2):\n shop/cart.py\n  14 function round_price [high 1.00",
        "still named by Cart.total; 1 test]",
        "shop/cart.py:11 method Cart.total [names round_price, which is gone]",
        "Tests to run",
        "test_shop.py",
    ];
    assert_says(&ask(&mut harness, "review", "").await, &parts);

    harness.write("shop/cart.py", CART);
    std::fs::rename(harness.path("shop/cart.py"), harness.path("shop/basket.py")).unwrap();
    let answer = ask(&mut harness, "review", "").await;
    assert_says(&answer, &["shop/cart.py", "[high 1.00: removed, but still imported by shop/checkout.py", "basket.py"]);
    harness.write("shop/checkout.py", CHECKOUT.replace("shop.cart", "shop.basket"));
    harness.write("tests/test_shop.py", TESTS.replace("shop.cart", "shop.basket"));
    let answer = ask(&mut harness, "review", "").await;
    assert!(answer.contains("Removed or moved") && !answer.contains("high 1.00"), "{answer}");
}

#[tokio::test]
async fn a_move_whose_imports_followed_breaks_nothing() {
    let builder = shop().file("Cargo.toml", "[package]\nname = \"x\"\n").file("src/lib.rs", "mod a;\nmod old;\n");
    let mut harness = builder.file("src/a.rs", "").file("src/old.rs", "pub fn kept() {}\n").start().await;
    commit(&harness);
    std::fs::remove_file(harness.path("src/old.rs")).unwrap();
    assert_says(&ask(&mut harness, "review", "").await, &["still imported by src/lib.rs"]);
    for (path, text) in [("src/lib.rs", "mod a;\n"), ("src/a.rs", "mod old;\n"), ("src/a/old.rs", "pub fn kept() {}\n")]
    {
        harness.write(path, text);
    }
    let answer = ask(&mut harness, "review", "").await;
    assert!(answer.contains("Removed or moved") && !answer.contains("high 1.00"), "{answer}");
}

#[tokio::test]
async fn a_file_that_the_parser_gives_up_on_has_lost_no_symbols() {
    let builder = shop().file("a.ts", "export function kept() {}\n");
    let mut harness = builder.file("latin.py", b"def f():\n    return 'caf\xe9'\n").start().await;
    commit(&harness);
    harness.write("a.ts", format!("export function kept() {{}}\n{}", "a<\n".repeat(5000)));
    let answer = ask(&mut harness, "review", "").await;
    assert_says(&answer, &["files: 1", "not analysed (1)", "a.ts", "too complex"]);
    assert!(!answer.contains("Removed"), "{answer}");
}
