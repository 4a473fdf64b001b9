//! Execution flows: all that an entry point leads to by sure calls, and how much rests on it.

use hilt_ext::protocol::method::graph::Entry;
use hilt_index::{Kind, Relation, Result, Symbol, Visibility};
use rustc_hash::FxHashSet;

use super::{
    Inquiry, counted,
    map::{Map, Node},
    roles::{is_callable, is_main, is_sensitive, is_within},
    score, share,
};

const MAX_DEPTH: usize = 12;
const MAX_STEPS: usize = 500;
const NO_FLOWS: &str = "No entry point here calls anything else in this project.";

pub(super) struct Flows<'a> {
    map: &'a Map,
    /// For each symbol, in the order of the calls.
    callees: Vec<Vec<Node>>,
    is_entry: Vec<bool>,
    is_tested: Vec<bool>,
    is_sensitive: Vec<bool>,
}

pub(super) struct Flow {
    /// The entry point, and then the nearest first.
    pub(super) steps: Vec<Step>,
    files: usize,
    pub(super) criticality: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) node: Node,
    /// The place of the step that calls it.
    caller: usize,
    depth: usize,
}

impl Inquiry<'_> {
    pub(super) fn flows(&mut self) -> Result<()> {
        let scope = match self.scope(&self.request.target) {
            Err(_) if !self.request.target.trim().is_empty() => return self.flow_of_symbol(),
            scope => scope?.0,
        };
        let map = Map::load(self.graph)?;
        let flows = Flows::new(&map);
        let mut entries = Vec::new();
        for flow in flows.all(|entry| is_within(&entry.file.path, &scope)) {
            self.graph.control.check()?;
            entries.push(self.flow_entry(&flow, &map));
        }
        self.note(if entries.is_empty() { NO_FLOWS } else { "Give an entry point as the target to see its calls." });
        self.list_flows(
            "Flows, the most critical first",
            entries,
            self.request.limit.unwrap_or(self.by_detail(5, 15, 100)),
        );
        Ok(())
    }

    pub(super) fn flow_entry(&self, flow: &Flow, map: &Map) -> Entry {
        let Flow { steps, files, criticality } = flow;
        let more = if steps.len() >= MAX_STEPS { "at least " } else { "" };
        let note = format!(
            "criticality {criticality:.2}: {more}{} in {}",
            counted(steps.len(), "symbol"),
            counted(*files, "file")
        );
        Entry { note, score: Some(*criticality), ..self.entry(&map.symbols[steps[0].node]) }
    }

    pub(super) fn list_flows(&mut self, title: &str, mut flows: Vec<Entry>, limit: usize) {
        flows.sort_by(|one, other| other.score.unwrap_or(0.0).total_cmp(&one.score.unwrap_or(0.0)));
        self.list("flows", title, flows, limit);
    }

    fn flow_of_symbol(&mut self) -> Result<()> {
        let (subject, map) = (self.subject()?, Map::load(self.graph)?);
        let (flows, Some(&node)) = (Flows::new(&map), map.nodes.get(&subject.id)) else { return Ok(()) };
        let flow = flows.starting_at(node);
        let Entry { note, score, .. } = self.flow_entry(&flow, &map);
        self.answer.subject = self.answer.subject.take().map(|subject| Entry { note, score, ..subject });
        // The nearest are kept, and each goes below its caller.
        let (kept, limit) = (&flow.steps[..flow.steps.len().min(self.long().saturating_add(1))], self.long());
        let (mut order, mut pending) = (Vec::new(), vec![0]);
        while let Some(place) = pending.pop() {
            order.extend((place > 0).then_some(kept[place]));
            pending.extend((1..kept.len()).rev().filter(|callee| kept[*callee].caller == place));
        }
        let entry = |step: &Step| Entry { depth: Some(step.depth - 1), ..self.entry(&map.symbols[step.node]) };
        let entries = order.iter().chain(&flow.steps[kept.len()..]).map(entry).collect();
        self.list("calls", "What it leads to, each shown once", entries, limit);
        let passes = |flow: &Flow| flow.steps[1..].iter().any(|step| step.node == node);
        let through = flows.all(|_| true).filter(passes).map(|flow| self.flow_entry(&flow, &map)).collect();
        self.list_flows("Flows that pass through it", through, self.short());
        if self.answer.sections.is_empty() {
            self.explain("It calls nothing in this project that is known, and no entry point is known to lead to it.")?;
        }
        Ok(())
    }
}

impl<'a> Flows<'a> {
    pub(super) fn new(map: &'a Map) -> Self {
        let count = map.symbols.len();
        let (mut callees, mut is_called, mut is_passed) =
            (vec![Vec::new(); count], vec![false; count], vec![false; count]);
        for link in map.links.iter().filter(|link| link.from != link.to) {
            match link.relation {
                Relation::Call => {
                    callees[link.from].push(link.to);
                    is_called[link.to] |= !map.is_test_code[link.from];
                }
                // It is called by way of the method above it.
                Relation::Override => is_called[link.from] = true,
                Relation::Mention => is_passed[link.to] = true,
                _ => {}
            }
        }
        // A class leads to its constructor, and a function to those that it defines.
        for (node, outer) in (0..count).filter_map(|node| Some((node, map.parent(node)?))) {
            let is_local = is_callable(&map.symbols[outer]) && is_callable(&map.symbols[node]);
            if is_local || map.symbols[node].kind == Kind::Constructor {
                callees[outer].push(node);
                is_called[node] |= is_local || is_called[outer];
            }
        }
        let is_entry = |(node, symbol): (Node, &Symbol)| {
            let is_open = symbol.visibility == Visibility::Public
                && !symbol.is_implicit
                && !map.unresolved.contains(&symbol.name);
            let can_start = symbol.id.is_top_level()
                || (is_callable(symbol) && (is_open || symbol.is_decorated || is_passed[node]));
            !map.is_test_code[node] && !callees[node].is_empty() && (is_main(symbol) || (can_start && !is_called[node]))
        };
        let is_entry = map.symbols.iter().enumerate().map(is_entry).collect();
        let (mut is_tested, mut pending) =
            (map.is_test_code.clone(), Vec::from_iter((0..count).filter(|node| map.is_test_code[*node])));
        while let Some(node) = pending.pop() {
            pending.extend(callees[node].iter().filter(|callee| !std::mem::replace(&mut is_tested[**callee], true)));
        }
        let is_sensitive = map.symbols.iter().map(|symbol| is_callable(symbol) && is_sensitive(symbol)).collect();
        Self { map, callees, is_entry, is_tested, is_sensitive }
    }

    pub(super) fn all(&self, starts_at: impl Fn(&Symbol) -> bool) -> impl Iterator<Item = Flow> {
        let entries =
            (0..self.is_entry.len()).filter(move |node| self.is_entry[*node] && starts_at(&self.map.symbols[*node]));
        entries.map(|entry| self.starting_at(entry))
    }

    fn starting_at(&self, entry: Node) -> Flow {
        let (mut steps, mut seen) = (vec![Step { node: entry, caller: 0, depth: 0 }], FxHashSet::from_iter([entry]));
        let mut caller = 0;
        while let Some(&Step { node, depth, .. }) = steps.get(caller).filter(|step| step.depth < MAX_DEPTH) {
            let new = self.callees[node].iter().filter(|callee| seen.insert(**callee)).take(MAX_STEPS - steps.len());
            steps.extend(new.map(|callee| Step { node: *callee, caller, depth: depth + 1 }));
            caller += 1;
        }
        let files = steps.iter().map(|step| self.map.symbols[step.node].file.id).collect::<FxHashSet<_>>().len();
        let count = |flags: &[bool]| steps.iter().filter(|step| flags[step.node]).count();
        let symbol = &self.map.symbols[entry];
        let criticality = score(&[
            (0.3, share(steps.len(), MAX_STEPS)),
            (0.2, share(files, 50)),
            (0.2, share(count(&self.is_sensitive), 10)),
            (0.15, 1.0 - count(&self.is_tested) as f64 / steps.len() as f64),
            (0.15, if is_main(symbol) { 1.0 } else { 0.5 * f64::from(symbol.is_decorated) }),
        ]);
        Flow { steps, files, criticality }
    }
}
