use std::ops::Deref;

use hilt_ext::protocol::method::graph::{Action, AskGraph};
use serde_json::json;

use crate::{ask, assert_says, shop};

#[tokio::test]
async fn callers_are_sure_or_through_an_override_or_labelled_as_guesses() {
    let mut harness = shop().start().await;
    let expected = "\
shop/cart.py:10-11 method Cart.total: def total(self)
Callers (1):
  shop/checkout.py:5 pay
Callers of a method that it overrides, which may reach it (1):
  shop/checkout.py:9 show [through Base.total]
Guesses, by name only: uses of `total` that could not be resolved; 2 symbols here have that name (1):
  shop/checkout.py:13 log";
    assert_eq!(ask(&mut harness, "callers", "Cart.total").await, expected);
    assert_says(
        &ask(&mut harness, "callers", "Cart.__init__").await,
        &["checkout.py:17 main", "test_shop.py:6 test_pay"],
    );
    assert_says(&ask(&mut harness, "callers", "Base").await, &["Extended or implemented by", "cart.py:6 Cart"]);
    assert_says(&ask(&mut harness, "callers", "exported").await, &["No use is known", "grep"]);
    assert_says(&ask(&mut harness, "callees", "main").await, &["Calls (2)", "function pay [at 17]"]);
    assert_says(
        &ask(&mut harness, "callees", "log").await,
        &["Guesses", "maybe Base.total (shop/cart.py:2) or Cart.total"],
    );
    let full = harness.call("code", json!({"action": "callers", "target": "pay", "detail": "full"})).await.text;
    assert_says(&full, &["main: pay(Cart())"]);
}

#[tokio::test]
async fn a_target_can_be_written_in_many_ways() {
    let mut harness = shop().start().await;
    let absolute = format!("{}/shop/cart.py:11", harness.folder);
    let forms =
        ["Cart.total", "Cart::total", "cart.Cart.total()", "cart.py:Cart.total", "./shop/cart.py:10:5", &absolute];
    for target in forms.into_iter().chain(["shop/cart.py::Cart::total", "CART.TOTAL"]) {
        assert_eq!(
            ask(&mut harness, "definition", target).await,
            "shop/cart.py:10-11 method Cart.total: def total(self)"
        );
    }
    assert_says(
        &ask(&mut harness, "body", "total").await,
        &["Base.total\n2\t", "3\t", "could also mean", "cart.py:10"],
    );
    assert_says(
        &ask(&mut harness, "body", "round_prise").await,
        &["no symbol", "Did you mean: round_price (shop/cart.py:14)?"],
    );
    assert_says(&ask(&mut harness, "body", "Bag.total").await, &["Did you mean: Base.total", "Cart.total"]);
    assert_says(&ask(&mut harness, "symbols", "src/cart.py").await, &["no file", "Did you mean: shop/cart.py?"]);
    assert_says(&ask(&mut harness, "body", "shop/cart.py:999").await, &["has 27 lines"]);
    assert_says(&ask(&mut harness, "callers", " ").await, &["needs a target"]);
    for odd in [":", "::", ".", "a:b:c", "%", "' OR 1 --", "shop:", "/", "é:1", "shop/cart.py:0"] {
        for action in ["definition", "symbols", "search", "flows", "review"] {
            assert!(!ask(&mut harness, action, odd).await.contains("panic"), "{action} {odd}");
        }
    }
}

#[tokio::test]
async fn answers_follow_the_files() {
    let mut harness = shop().start().await;
    assert_says(
        &ask(&mut harness, "symbols", "shop/cart.py").await,
        &["6-11 class Cart(Base)", "\n    10-11 def total(self)"],
    );
    harness.write("shop/new/refund.py", "from shop.cart import exported\n\ndef refund():\n    exported()\n");
    assert_says(&ask(&mut harness, "callers", "exported").await, &["shop/new/refund.py:4 refund"]);
    harness.write("shop/new/refund.py", "");
    assert_says(&ask(&mut harness, "callers", "exported").await, &["No use is known"]);
}

#[tokio::test]
async fn search_splits_names_and_knows_owners_and_folders() {
    let mut harness =
        shop().file("web/format.js", "function roundPrice() {}\nfunction surroundings() {}\n").start().await;
    assert_says(
        &ask(&mut harness, "search", "web rounding prices").await,
        &["roundPrice", "round_price", "surroundings"],
    );
    assert_says(&ask(&mut harness, "search", "cart total").await, &["method Cart.total", "Base.total"]);
    assert!(!ask(&mut harness, "search", "shop:roundPrice").await.contains("format.js"));
    assert_says(&ask(&mut harness, "search", "zebra").await, &["No name holds"]);
}

#[tokio::test]
async fn tests_and_impact_follow_the_callers() {
    let mut harness = shop().start().await;
    assert_says(&ask(&mut harness, "tests", "pay").await, &["Tests that use it (1)", "test_shop.py:6 test_pay"]);
    assert_says(&ask(&mut harness, "tests", "round_price").await, &["through others (1)", "test_pay [calls pay]"]);
    assert_says(
        &ask(&mut harness, "tests", "show").await,
        &["Guesses", "test_show_works [named after it]", "No test is known"],
    );
    let parts = [
        "Direct",
        "Cart.total [calls round_price]",
        "Indirect",
        "pay",
        "through Base.total",
        "main",
        "test_shop.py [1 test]",
    ];
    assert_says(&ask(&mut harness, "impact", "round_price").await, &parts);
}

#[tokio::test]
async fn long_answers_are_cut_and_hubs_are_not_followed_and_both_are_said() {
    let users: String = (0..100).map(|number| format!("def user{number}():\n    hub()\n")).collect();
    let mut harness = shop().file("hub.py", format!("def leaf(): pass\ndef hub():\n    leaf()\n{users}")).start().await;
    assert_says(&ask(&mut harness, "callers", "hub").await, &["Callers (30 of 100)", "Detail `full` shows more."]);
    assert_says(&ask(&mut harness, "impact", "leaf").await, &["Not followed further", "function hub [100 users]"]);
    let minimal = harness.call("code", json!({"action": "body", "target": "hub.py", "detail": "minimal"})).await.text;
    assert_says(&minimal, &["30\t", "173 more lines", "from line 31"]);
}

#[tokio::test]
async fn only_what_nothing_can_reach_is_called_dead() {
    let more = "@route\ndef _decorated(): pass\ndef _passed(): pass\nHANDLERS = [_passed]\nclass Job:\n  def __eq__(self, o): pass\n";
    let harness = shop().file("shop/more.py", more).file("tests/test_x.py", "def _helper(): pass\n").start().await;
    let answer = harness.deref().call(AskGraph { action: Action::DeadCode, ..AskGraph::default() }).await.unwrap();
    let names = |at: usize| Vec::from_iter(answer.sections[at].entries.iter().map(|entry| entry.name.as_str()));
    assert_eq!((answer.sections[0].id.as_str(), names(0)), ("dead", vec!["_forgotten"]));
    assert!(names(1).contains(&"exported"), "{answer}");
}

#[tokio::test]
async fn the_whole_is_seen_as_an_overview_flows_and_communities() {
    let builder = shop().file("web/a.js", "export function draw() {}\n");
    let mut harness = builder.file("web/b.js", "import { draw } from './a.js';\ndraw();\n").start().await;
    assert_says(
        &ask(&mut harness, "overview", "").await,
        &["files: 6", "python [4 files", "shop/cart.py", "function main", "class Cart"],
    );
    assert_says(&ask(&mut harness, "flows", "").await, &["function main [criticality", "in 2 files]", "show"]);
    assert_says(
        &ask(&mut harness, "flows", "main").await,
        &["\n  shop/checkout.py:4", "\n    shop/cart.py:10", "\n      shop/cart.py:14"],
    );
    assert_says(
        &ask(&mut harness, "communities", "").await,
        &["(2)", "shop/ (2)", "web/ (2): draw [2 files, cohesion 100%]"],
    );
    assert_says(&ask(&mut harness, "stats", "").await, &["tests: 2", "inheritance: 1, overrides: 1"]);
}

#[tokio::test]
async fn the_command_asks_the_same_and_nothing_is_built_before_a_question() {
    let mut harness = shop().start().await;
    harness.run([hilt_testkit::say("Hello.")]).await;
    let spec = harness.model.last_request().tools[0].clone();
    assert!(spec.description.len() + spec.parameters.to_string().len() <= 1100, "{spec:?}");
    assert!(!harness.dirs.data.join("graph").exists());
    harness.command("/graph callers pay --detail=full", []).await;
    let outcome = harness.command("/graph calers pay", []).await;
    assert_says(
        &format!("{:?} {outcome:?}", harness.state().items),
        &["main: pay(Cart())", "There is no action `calers`"],
    );
}

#[tokio::test]
async fn the_settings_switch_it_off_or_narrow_it() {
    let mut harness = shop().settings(json!({"graph": {"exclude": ["tests/"]}})).start().await;
    assert!(!ask(&mut harness, "callers", "pay").await.contains("test_pay"));
    let mut harness = shop().settings(json!({"graph": {"enabled": false}})).start().await;
    harness.run([hilt_testkit::say("Hello.")]).await;
    assert!(harness.model.last_request().tools.is_empty());
    assert_says(&harness.deref().call(AskGraph::default()).await.unwrap_err().message, &["graph.enabled"]);
    let error = shop().settings(json!({"graph": {"exclude": ["{a"]}})).try_start().await.err().unwrap();
    assert_says(&error.message, &["graph.exclude"]);
}

#[tokio::test]
async fn a_wait_for_another_process_is_shown_and_can_be_cancelled() {
    let mut harness = shop().attended().start().await;
    ask(&mut harness, "stats", "").await;
    let lock =
        std::fs::File::open(harness.dirs.data.join("graph").join(harness.folder.label()).join("index.lock")).unwrap();
    lock.lock().unwrap();
    harness.start("Look.", [hilt_testkit::call("code", json!({"action": "stats"}))]).await;
    harness.until(|state| state.panel.first().map(drop)).await;
    assert_says(&harness.section("graph").unwrap(), &["Waiting for another hilt"]);
    harness.cancel().await.unwrap();
    harness.outcome().await;
    assert_eq!(harness.section("graph"), None);
    drop(lock);
    assert_says(&ask(&mut harness, "stats", "").await, &["files: 4"]);
}

#[tokio::test]
async fn members_in_other_files_belong_to_their_type_and_local_functions_to_their_function() {
    let root = "mod pay;\npub struct Cart;\nfn checkout(cart: Cart) {\n    fn step(cart: Cart) { cart.pay() }\n    step(cart)\n}\n";
    let builder = shop()
        .file("src/lib.rs", root)
        .file("src/pay.rs", "use crate::Cart;\nimpl Cart {\n    pub fn pay(&self) {}\n}\n");
    let mut harness = builder.start().await;
    assert_says(&ask(&mut harness, "symbols", "src:Cart").await, &["src/pay.rs:3 pub fn pay(&self)"]);
    assert_says(&ask(&mut harness, "callers", "Cart::pay").await, &["src/lib.rs:4 step in checkout"]);
    assert_says(&ask(&mut harness, "review", "src/lib.rs").await, &["changed symbols: 2"]);
}
