//! Code that is far deeper or more tangled than people write must neither overflow the stack nor go on for ever.

use hilt_resolve::{InMemory, Relation, STACK, Target, Unit, resolve};

fn sure_calls(path: &'static str, text: String) -> usize {
    let count = move || {
        let project: InMemory = [Unit::new(path, &text)].into_iter().collect();
        let edges = resolve(&project, 0).edges;
        edges
            .iter()
            .filter(|edge| edge.relation == Relation::Call && matches!(edge.target, Target::Symbol { .. }))
            .count()
    };
    std::thread::Builder::new().stack_size(STACK).spawn(count).unwrap().join().unwrap()
}

#[test]
fn a_variable_is_followed_through_any_number_of_assignments() {
    let text = format!("class A:\n  def f(self): return self\nx = A()\n{}", "x = x.f()\n".repeat(2000));
    assert_eq!(sure_calls("a.py", text), 2001);
}

#[test]
fn deep_nesting_loses_only_what_is_deep() {
    let nested = format!("function top() {{}}\n{}{}\ntop()", "function f() {".repeat(2000), "}".repeat(2000));
    assert_eq!(sure_calls("a.js", nested), 1);
    let chained = format!("function top() {{}}\nx{};\ntop()", ".f()".repeat(5000));
    assert_eq!(sure_calls("a.js", chained), 1);
}

#[test]
fn bases_that_meet_again_or_form_a_ring_are_searched_once() {
    let class = |i: usize| format!("class C{i}(C{}, C{}): pass\n", (i + 1) % 60, (i + 2) % 60);
    let text = format!(
        "{}class Last:\n  def f(self): pass\nclass Top(C0, Last): pass\nTop().f()",
        (0..60).map(class).collect::<String>()
    );
    assert_eq!(sure_calls("a.py", text), 2);
}

#[test]
fn a_file_that_the_parser_gives_up_on_says_so() {
    assert!(Unit::new("a.ts", &"a<".repeat(5000)).facts.is_unparsed);
    assert!(!Unit::new("a.ts", "").facts.is_unparsed);
}
