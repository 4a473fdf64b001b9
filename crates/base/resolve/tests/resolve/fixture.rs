//! A fixture is a small project in one file, with all that must be found in it.
//!
//! `--- path` begins a file. After `<<` a line lists what it declares, and after `>>` the edges that leave it: each
//! call, as `file:Owner.name` or, if it is only a guess, `?name`; `inherits ...`; `overrides ...`. Nothing else may be found.

use std::collections::BTreeMap;

use hilt_resolve::{Edge, InMemory, Relation, Target, Unit, resolve};
use hilt_syntax::Declaration;

/// The paths and the texts, without what is expected of them.
pub(crate) fn files(fixture: &str) -> Vec<(&str, String)> {
    sections(fixture)
        .map(|(path, text)| (path, text.lines().map(|line| format!("{}\n", split(line).0)).collect()))
        .collect()
}

pub(crate) fn check(fixture: &str) {
    check_saved_as(fixture, str::to_owned);
    check_saved_as(fixture, |text| text.replace('\n', "\r\n"));
}

fn check_saved_as(fixture: &str, save: fn(&str) -> String) {
    let project: InMemory = files(fixture).iter().map(|(path, text)| Unit::new(path, &save(text))).collect();
    let mut wrong = String::new();
    for (file, (path, text)) in (0..).zip(sections(fixture)) {
        let mut found: BTreeMap<u32, [Vec<String>; 2]> = BTreeMap::new();
        for declaration in project.units[file as usize].facts.declarations() {
            found.entry(declaration.line).or_default()[0].push(describe(&declaration));
        }
        for edge in resolve(&project, file).edges {
            found.entry(edge.line).or_default()[1].extend(describe_edge(&project, &edge));
        }
        for (number, line) in (1..).zip(text.lines()) {
            let ((code, mut expected), mut found) = (split(line), found.remove(&number).unwrap_or_default());
            expected.iter_mut().for_each(|list| list.sort_unstable());
            found.iter_mut().for_each(|list| list.sort_unstable());
            if found[0] != expected[0] || found[1] != expected[1] {
                wrong += &format!("{path}:{number}: {code}  << {}  >> {}\n", found[0].join(", "), found[1].join(", "));
            }
        }
    }
    assert!(wrong.is_empty(), "Found instead:\n{wrong}");
}

fn sections(fixture: &str) -> impl Iterator<Item = (&str, &str)> {
    fixture
        .strip_prefix("--- ")
        .into_iter()
        .flat_map(|all| all.split("\n--- "))
        .map(|it| it.split_once('\n').unwrap_or((it, "")))
}

fn split(line: &str) -> (&str, [Vec<&str>; 2]) {
    let (line, edges) = line.split_once("  >> ").unwrap_or((line, ""));
    let (code, declarations) = line.split_once("  << ").unwrap_or((line, ""));
    (
        code.trim_end(),
        [declarations, edges].map(|list| list.split(", ").map(str::trim).filter(|it| !it.is_empty()).collect()),
    )
}

fn qualified(declaration: &Declaration) -> String {
    declaration.owner.map(|owner| format!("{owner}.")).unwrap_or_default() + declaration.name
}

fn describe(it: &Declaration) -> String {
    let marks = [(it.is_test, "test "), (it.is_decorated, "decorated "), (it.is_implicit, "implicit ")];
    let marks: String = marks.into_iter().filter_map(|(has, mark)| has.then_some(mark)).collect();
    format!("{} {marks}{} {}", it.visibility.as_str(), it.kind.as_str(), qualified(it))
}

fn describe_edge(project: &InMemory, edge: &Edge) -> Option<String> {
    let verb = match edge.relation {
        Relation::Call => "",
        Relation::Inherit => "inherits ",
        Relation::Override => "overrides ",
        _ => return None,
    };
    match &edge.target {
        Target::Unresolved { name } => verb.is_empty().then(|| format!("?{name}")),
        Target::Symbol { file, symbol, .. } => {
            let unit = &project.units[*file as usize];
            let target = unit.facts.declarations().find(|it| it.id == *symbol).map(|it| format!(":{}", qualified(&it)));
            Some(format!("{verb}{}{}", unit.path.rsplit('/').next()?, target.unwrap_or_default()))
        }
    }
}
