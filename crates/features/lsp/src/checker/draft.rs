//! All that a report is made from, taken out of the checker so that the comparing holds no lock.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use crate::{
    problem::{Findings, Problem},
    report::Report,
};

pub(crate) struct Draft {
    pub(super) report: Report,
    pub(super) answers: Vec<Answer>,
    /// The errors that each lane has now, once no answer is outstanding.
    pub(super) left: Option<[Vec<Problem>; 2]>,
    pub(super) has_cleared: Arc<AtomicBool>,
}

/// One lane's.
pub(super) struct Answer {
    pub(super) now: Findings,
    pub(super) before: Option<Findings>,
    /// What the other lane has reported of the same text.
    pub(super) elsewhere: Vec<Problem>,
}

impl Draft {
    /// Blocking.
    pub(crate) fn finish(self) -> Report {
        let Self { mut report, answers, left, has_cleared } = self;
        for Answer { now, before, elsewhere } in answers {
            let mut difference = now.since(before.as_ref().unwrap_or(&Findings::default()));
            difference.new.retain(|problem| !has_twin(problem, &elsewhere));
            report.may_be_old |= before.is_none() && !difference.new.is_empty();
            report.new.append(&mut difference.new);
            has_cleared.fetch_or(difference.cleared > 0, Relaxed);
        }
        report.new.sort();
        if let Some([live, built]) = left.filter(|_| has_cleared.swap(false, Relaxed)) {
            let count = live.len() + built.iter().filter(|problem| !has_twin(problem, &live)).count();
            report.left_after_clearing = Some(count.saturating_sub(report.new.len()));
        }
        report
    }
}

/// A server and its compiler word the same error differently.
fn has_twin(problem: &Problem, others: &[Problem]) -> bool {
    others.iter().any(|other| other.position.line == problem.position.line)
}
