//! What lies behind a symbol: the tests that reach it, and all that a change to it can break.

use hilt_ext::protocol::method::graph::Entry;
use hilt_index::{Relation, Result, Symbol, squashed};
use rustc_hash::FxHashSet;

use super::{
    Inquiry, brief, counted,
    reach::{Memo, Reach, Reached},
    relations::{place_of, verb},
    roles::is_test_code,
};

pub(super) const TEST_DEPTH: usize = 5;
const IMPACT_DEPTH: usize = 3;
/// A shorter name is part of too many others.
const MIN_GUESSED_BYTES: usize = 4;
const NO_TESTS: &str = "No test is known to reach it. One still may: through a framework, a command line, a fixture or \
                        a receiver of unknown type, or from outside this folder.";
const NO_DEPENDENTS: &str =
    "Nothing is known to depend on it. A framework, reflection or code outside this folder still may.";

impl Inquiry<'_> {
    pub(super) fn tests(&mut self) -> Result<()> {
        let subject = self.subject()?;
        let reach = self.reach(&self.whole(&subject)?, TEST_DEPTH, &mut Memo::default())?;
        let (direct, indirect): (Vec<_>, Vec<_>) = reach.tests().partition(|found| found.depth == 1);
        if direct.is_empty() && indirect.is_empty() {
            self.explain(NO_TESTS)?;
        }
        let known: FxHashSet<_> = reach.tests().map(|found| found.how.user.id).collect();
        let guessed = self.guessed_tests(&subject)?;
        let guessed = guessed.iter().filter(|(test, _)| !known.contains(&test.id));
        let guessed = guessed.map(|(test, why)| Entry { note: (*why).to_owned(), ..brief(test) }).collect();
        let limit = if direct.is_empty() { self.long() } else { self.short() };
        self.list(
            "direct",
            "Tests that use it",
            direct.iter().map(|found| place_of(&found.how)).collect(),
            self.long(),
        );
        self.list("indirect", "Tests that reach it through others", indirect.into_iter().map(step).collect(), limit);
        self.list("guesses", "Guesses, by name only", guessed, self.short());
        self.list_hubs(&reach);
        Ok(())
    }

    pub(super) fn impact(&mut self) -> Result<()> {
        let subject = self.subject()?;
        let reach = self.reach(&self.whole(&subject)?, IMPACT_DEPTH, &mut Memo::default())?;
        let (guesses, implementers) = (self.plausible_uses(&subject)?, self.implementers(&subject)?);
        if reach.reached.is_empty() && guesses.is_empty() && implementers.is_empty() {
            return self.explain(NO_DEPENDENTS);
        }
        let is_import = |found: &&Reached| found.how.relation == Relation::Import;
        let files = reach.reached.iter().filter(|found| !is_import(found)).map(|found| found.how.user.file.id);
        let mut files: FxHashSet<_> = files.collect();
        // An import is worth a line only where nothing else in the file is.
        let code = reach.reached.iter().filter(|found| !is_import(found) || files.insert(found.how.user.file.id));
        let (mut direct, indirect): (Vec<_>, Vec<_>) =
            code.filter(|found| !is_test_code(&found.how.user)).partition(|found| found.depth == 1);
        direct.sort_by_key(is_import);
        self.figure("dependents", direct.len() + indirect.len());
        self.figure("tests", reach.tests().count());
        self.figure("files", files.len());
        self.list("direct", "Direct dependents", direct.into_iter().map(step).collect(), self.long());
        let title = format!("Indirect, up to {IMPACT_DEPTH} steps away");
        self.list("indirect", &title, indirect.into_iter().map(step).collect(), self.long());
        self.list_implementers(&implementers);
        self.list("tests", "Test files", test_files(reach.tests().map(|found| &found.how.user)), self.short());
        self.list_hubs(&reach);
        self.list_guesses(&subject, &guesses)
    }

    /// Tests that use its name where it could not be resolved, or are named after it. Each comes with the reason.
    pub(super) fn guessed_tests(&self, symbol: &Symbol) -> Result<Vec<(Symbol, &'static str)>> {
        let users = self.guessed_uses(symbol)?.into_iter().map(|how| how.user).filter(is_test_code);
        let mut tests: Vec<_> = users.map(|test| (test, "uses a member of that name")).collect();
        let term = squashed(&symbol.name);
        if term.len() >= MIN_GUESSED_BYTES {
            let (hits, _) = self.graph.hits(&[term], |_| true)?;
            let known: FxHashSet<_> = tests.iter().map(|(test, _)| test.id).collect();
            for hit in hits.iter().filter(|hit| hit.id != symbol.id && !known.contains(&hit.id)) {
                tests.extend(
                    self.graph.symbol(hit.id)?.filter(|found| found.is_test).map(|test| (test, "named after it")),
                );
            }
        }
        Ok(tests)
    }

    fn list_hubs(&mut self, reach: &Reach) {
        let hub = |(hub, users): &(Symbol, usize)| Entry { note: counted(*users, "user"), ..brief(hub) };
        let title = "Not followed further, as too much uses them; ask about each";
        self.list("hubs", title, reach.hubs.iter().map(hub).collect(), self.short());
        if reach.is_cut {
            self.note(format!("The walk stopped after {} symbols, so there are more.", reach.reached.len()));
        }
    }
}

impl Reach {
    /// Other test code counts where it uses a seed itself, since a runner calls set-up code unseen.
    pub(super) fn tests(&self) -> impl Iterator<Item = &Reached> {
        self.reached.iter().filter(|Reached { how, depth, .. }| {
            how.user.is_test || (*depth == 1 && how.relation != Relation::Import && is_test_code(&how.user))
        })
    }
}

pub(super) fn step(Reached { how, via, .. }: &Reached) -> Entry {
    let note = match &how.through {
        Some(method) if how.is_matched => format!("may call {via} through {method}, matched by method names"),
        Some(method) => format!("may call {via} through {method}"),
        None => format!("{} {via}", verb(how.relation)),
    };
    Entry { note, ..place_of(how) }
}

/// In the order in which they first come up.
pub(super) fn test_files<'a>(tests: impl Iterator<Item = &'a Symbol>) -> Vec<Entry> {
    let mut files: Vec<(&str, usize)> = Vec::new();
    for test in tests {
        match files.iter_mut().rfind(|(path, _)| *path == test.file.path) {
            Some((_, count)) => *count += 1,
            None => files.push((&test.file.path, 1)),
        }
    }
    let entry = |(path, tests): (&str, usize)| Entry {
        path: path.to_owned(),
        note: counted(tests, "test"),
        ..Entry::default()
    };
    files.into_iter().map(entry).collect()
}
