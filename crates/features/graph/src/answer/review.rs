//! What a reviewer needs to know of a set of changes: where the risk is, and which of them no test reaches.

use hilt_ext::protocol::method::graph::Entry;
use hilt_index::{Relation, Result, Symbol, SymbolId, Visibility};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Inquiry, brief,
    changes::Change,
    counted,
    flows::Flows,
    impact::{TEST_DEPTH, step, test_files},
    map::Map,
    name,
    reach::{Memo, Reach},
    removals::Breakage,
    roles::{is_callable, is_sensitive, is_test_code},
    score, share,
};

/// Those that exist already come first.
const MAX_ASSESSED: usize = 1000;
const NAMED_USERS: usize = 3;
const HIGHEST_RISK: f64 = 1.0;
const HIGH_RISK: f64 = 0.6;
const MEDIUM_RISK: f64 = 0.35;

/// All that the assessments have come across.
#[derive(Default)]
struct Findings {
    rated: Vec<Entry>,
    gaps: Vec<Entry>,
    users: Vec<Entry>,
    tests: Vec<Symbol>,
    /// The changed symbols, and those that are listed.
    seen: FxHashSet<SymbolId>,
}

impl Inquiry<'_> {
    pub(super) fn review(&mut self) -> Result<()> {
        let changes = self.to_review()?;
        if changes.is_empty() {
            let base = self.request.base.as_deref().filter(|base| !base.is_empty()).unwrap_or("HEAD");
            return self.explain(&format!(
                "No source file differs from {base}. For committed work, give a base such as main."
            ));
        }
        self.figure("files", changes.iter().map(|(symbol, _)| &symbol.file.path).collect::<FxHashSet<_>>().len());
        let (removed, changes): (Vec<_>, Vec<_>) =
            changes.into_iter().partition(|(_, change)| *change == Change::Removed);
        let (unknown, changes): (Vec<_>, Vec<_>) =
            changes.into_iter().partition(|(_, change)| *change == Change::NotAnalysed);
        let (tests, mut code): (Vec<_>, Vec<_>) = changes.into_iter().partition(|(symbol, _)| is_test_code(symbol));
        self.figure("changed_symbols", code.len());
        self.figure("changed_test_symbols", tests.len());
        if code.len() > MAX_ASSESSED {
            code.sort_by_key(|(_, change)| *change == Change::Added);
            self.note(format!(
                "Only {MAX_ASSESSED} of the changed symbols were assessed. Name folders to see the others."
            ));
            code.truncate(MAX_ASSESSED);
        }
        let (flows, criticality) = self.flows_through(&code)?;
        let mut findings = Findings { seen: code.iter().map(|(symbol, _)| symbol.id).collect(), ..Findings::default() };
        let mut memo = Memo::default();
        let removed: Vec<_> = removed.iter().map(|(symbol, _)| symbol).filter(|symbol| !is_test_code(symbol)).collect();
        let (removed, breakages) = self.removals(&removed)?;
        for breakage in &breakages {
            self.assess_breakage(breakage, &mut memo, &mut findings)?;
        }
        for (symbol, change) in &code {
            let reach = self.reach(std::slice::from_ref(symbol), TEST_DEPTH, &mut memo)?;
            self.assess(symbol, *change, &reach, criticality.get(&symbol.id).copied().unwrap_or(0.0), &mut findings)?;
        }
        let Findings { mut rated, mut gaps, mut users, tests: reaching, mut seen } = findings;
        for entries in [&mut rated, &mut gaps, &mut users] {
            entries.sort_by(|one, other| other.score.unwrap_or(0.0).total_cmp(&one.score.unwrap_or(0.0)));
        }
        self.list("changes", "Changes, the riskiest first", rated, self.long());
        let unknown = unknown.iter().map(|(top_level, _)| Entry {
            note: top_level.file.left_out.clone().unwrap_or_default(),
            ..brief(top_level)
        });
        self.list("not_analysed", "Changed, but not analysed", unknown.collect(), self.long());
        self.list("removed", "Removed or moved, at their old lines", removed, self.short());
        self.list("gaps", "Test gaps: no test is known to reach these", gaps, self.short());
        self.list("users", "Unchanged code that uses the changes", users, self.short());
        let changed = tests.iter().map(|(test, _)| test).filter(|test| test.is_test && seen.insert(test.id));
        self.list("tests", "Tests to run", test_files(changed.chain(&reaching)), self.short());
        self.list_flows(
            "Flows that pass through the changes",
            flows,
            self.request.limit.unwrap_or(self.by_detail(0, 5, 30)),
        );
        self.explain("Only source files are compared.")
    }

    /// Files that are named without a base are taken whole, which needs no git.
    fn to_review(&self) -> Result<Vec<(Symbol, Change)>> {
        let target = self.request.target.trim();
        let written: Vec<&str> = match self.scope(target) {
            Ok(_) if !target.is_empty() => vec![target],
            _ => target.split([' ', ',', '\n']).filter(|path| !path.is_empty()).collect(),
        };
        if written.is_empty() || self.request.base.as_ref().is_some_and(|base| !base.is_empty()) {
            let scopes: Vec<String> = written.iter().map(|path| self.relative(path)).collect();
            return self.changes(&scopes);
        }
        let (mut changes, mut seen) = (Vec::new(), FxHashSet::default());
        for path in written {
            for file in self.scope(path)?.1.iter().filter(|file| seen.insert(file.id)) {
                changes.extend(self.all_of(file, Change::Named)?);
            }
        }
        Ok(changes)
    }

    /// What is gone and still named is likely to be broken already, so nothing is riskier.
    fn assess_breakage(&self, breakage: &Breakage<'_>, memo: &mut Memo, findings: &mut Findings) -> Result<()> {
        let Breakage { gone, users } = breakage;
        let seeds: Vec<Symbol> = users.iter().map(|(user, _)| user.clone()).collect();
        let reach = self.reach(&seeds, TEST_DEPTH - 1, memo)?;
        let tests = seeds.iter().filter(|user| is_test_code(user)).chain(reach.tests().map(|found| &found.how.user));
        let tests: Vec<&Symbol> = tests.collect();
        let (verb, score) = (if gone.id.is_top_level() { "imported" } else { "named" }, Some(HIGHEST_RISK));
        let names: Vec<String> = seeds.iter().take(NAMED_USERS).map(name).collect();
        let note = format!(
            "high {HIGHEST_RISK:.2}: removed, but still {verb} by {}{}; {}",
            names.join(", "),
            if seeds.len() > NAMED_USERS { " and more" } else { "" },
            counted(tests.len(), "test"),
        );
        findings.rated.push(Entry { note, score, ..brief(gone) });
        for (user, line) in users.iter().filter(|(user, _)| !is_test_code(user)) {
            // The changed ones are seen already. Scripts share one id, so a top level is never taken for seen.
            if user.id.is_top_level() || findings.seen.insert(user.id) {
                let note = format!("names {}, which is gone", name(gone));
                findings.users.push(Entry { lines: vec![*line], note, score, ..brief(user) });
            }
        }
        findings.tests.extend(tests.into_iter().filter(|test| findings.seen.insert(test.id)).cloned());
        Ok(())
    }

    /// Those flows, and for each changed symbol the criticality of the most critical.
    fn flows_through(&self, changes: &[(Symbol, Change)]) -> Result<(Vec<Entry>, FxHashMap<SymbolId, f64>)> {
        let map = Map::load(self.graph)?;
        let changed: FxHashSet<_> = changes.iter().filter_map(|(symbol, _)| map.nodes.get(&symbol.id)).collect();
        let (mut entries, mut highest) = (Vec::new(), FxHashMap::<_, f64>::default());
        for flow in Flows::new(&map).all(|_| true) {
            self.graph.control.check()?;
            let mut met = flow.steps.iter().filter(|step| changed.contains(&step.node)).peekable();
            entries.extend(met.peek().map(|_| self.flow_entry(&flow, &map)));
            for step in met {
                let known = highest.entry(map.symbols[step.node].id).or_default();
                *known = known.max(flow.criticality);
            }
        }
        Ok((entries, highest))
    }

    fn assess(
        &self,
        symbol: &Symbol,
        change: Change,
        reach: &Reach,
        criticality: f64,
        findings: &mut Findings,
    ) -> Result<()> {
        let code = reach.reached.iter().filter(|found| !is_test_code(&found.how.user));
        let code: Vec<_> =
            code.filter(|found| found.how.relation != Relation::Import || symbol.id.is_top_level()).collect();
        let (direct, tests) = (code.iter().filter(|found| found.depth == 1).count(), reach.tests().count());
        let is_gap = tests == 0 && is_callable(symbol);
        let risk = score(&[
            (0.15, share(direct, 20)),
            (0.15, share(code.len() + reach.hubs.iter().map(|(_, users)| users).sum::<usize>(), 200)),
            (0.25, f64::from(is_gap)),
            (0.2, f64::from(change == Change::Signature && direct > 0)),
            (0.1, criticality),
            (0.1, f64::from(is_sensitive(symbol))),
            (0.05, f64::from(symbol.visibility == Visibility::Public && change != Change::Added)),
        ]);
        let level = [(HIGH_RISK, "high"), (MEDIUM_RISK, "medium")].iter().find(|(least, _)| risk >= *least);
        let what = match change {
            Change::Added => "new, ",
            Change::Signature => "signature changed, ",
            Change::Body if symbol.id.is_top_level() => "top level changed, ",
            _ => "",
        };
        let (level, sensitive) =
            (level.map_or("low", |(_, name)| name), if is_sensitive(symbol) { ", sensitive name" } else { "" });
        let note =
            format!("{level} {risk:.2}: {what}{}, {}{sensitive}", counted(direct, "user"), counted(tests, "test"));
        findings.rated.push(Entry { note, score: Some(risk), ..self.entry(symbol) });
        if is_gap {
            let note = match self.guessed_uses(symbol)?.iter().filter(|how| is_test_code(&how.user)).count() {
                0 if !reach.hubs.is_empty() => "its most used callers were not followed".to_owned(),
                0 => String::new(),
                guesses => format!("a guess by name: {} may", counted(guesses, "test")),
            };
            findings.gaps.push(Entry { note, score: Some(risk), ..brief(symbol) });
        }
        let Findings { users, tests, seen, .. } = findings;
        users.extend(
            code.into_iter()
                .filter(|found| {
                    found.depth == 1 && found.how.relation != Relation::Import && seen.insert(found.how.user.id)
                })
                .map(|found| Entry { score: Some(risk), ..step(found) }),
        );
        tests.extend(reach.tests().map(|found| &found.how.user).filter(|test| seen.insert(test.id)).cloned());
        Ok(())
    }
}
