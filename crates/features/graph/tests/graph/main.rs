//! The `code` tool and `/graph`, on a small shop.

#![expect(clippy::unwrap_used, reason = "tests")]

mod answers;
mod dead;
mod guarded;
mod languages;
mod review;
mod sources;

use hilt_graph::CodeGraph;
use hilt_testkit::{Builder, Harness};
use serde_json::json;

const CART: &str = "\
class Base:
    def total(self):
        return 0


class Cart(Base):
    def __init__(self):
        self.prices = []

    def total(self):
        return round_price(sum(self.prices))


def round_price(price):
    return round(price, 2)


def _forgotten():
    pass


def _by_name():
    pass


def exported():
    return globals()['_by_name']
";
const CHECKOUT: &str = "\
from shop.cart import Base, Cart


def pay(cart: Cart):
    return cart.total()


def show(anything: Base):
    return anything.total()


def log(unknown):
    return unknown.total()


def main():
    pay(Cart())
";
const TESTS: &str = "\
from shop.cart import Cart
from shop.checkout import pay


def test_pay():
    assert pay(Cart()) == 0


def test_show_works():
    pass
";

fn shop() -> Builder {
    let builder = Harness::builder().with(CodeGraph).file("shop/__init__.py", "").file("shop/cart.py", CART);
    builder.file("shop/checkout.py", CHECKOUT).file("tests/test_shop.py", TESTS)
}

async fn ask(harness: &mut Harness, action: &str, target: &str) -> String {
    harness.call("code", json!({"action": action, "target": target})).await.text.to_string()
}

/// The answer holds these parts, in this order.
#[track_caller]
fn assert_says(answer: &str, parts: &[&str]) {
    parts
        .iter()
        .fold(answer, |rest, part| rest.split_once(part).unwrap_or_else(|| panic!("no `{part}` in:\n{answer}")).1);
}
