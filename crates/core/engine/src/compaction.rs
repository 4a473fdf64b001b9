//! Seeing a feature's compaction through. However it ends, it leaves one entry and one card.

use hilt_ext::{Compacting, Compaction, HostRef, PastResult, Pressure, Stage};
use hilt_llm::Error;
use hilt_protocol::{CompactionItem, CompactionReport, CompactionState, ItemBody, ItemId, Trigger, Usage};
use hilt_store::{Kind, Stub};

use crate::{
    gate::Meter,
    journal::Journal,
    run::{Halt, Run},
    session::Session,
};

#[derive(Clone, Copy)]
pub(crate) enum Occasion<'a> {
    BeforeRequest,
    /// Holds the provider's refusal.
    Overflow(&'a Error),
}

impl Run {
    /// Offers the features the chance to compact. Returns whether one did.
    pub(crate) async fn compact(&self, occasion: Occasion<'_>) -> Result<bool, Halt> {
        let pressure = Pressure { overflowed: matches!(occasion, Occasion::Overflow(_)), ..self.host.pressure() };
        let setup = self.session.setup();
        let Some(attempt) = setup.hooks.iter().find_map(|hooks| hooks.compact(pressure, &self.host)) else {
            return Ok(false);
        };
        match (self.session.attempt_compaction(attempt).await?, occasion) {
            (Err(error), Occasion::Overflow(refusal)) => {
                Err(Error::new(error.kind, format!("{refusal} {error}")).into())
            }
            (outcome, _) => Ok(outcome.is_ok()),
        }
    }
}

impl Session {
    /// The inner error is the compaction's own.
    pub(crate) async fn attempt_compaction(
        &self,
        Compacting { trigger, retry, work }: Compacting<'_>,
    ) -> Result<Result<(), Error>, hilt_store::Error> {
        self.announce_compaction(Stage::Starting, trigger).await;
        let mut card = Card::start(self, trigger);
        let (entry, outcome) = match card.meter.measure(work).await {
            Ok(compaction) => (self.journal.lock().entry_for(compaction, card.report()), Ok(())),
            Err(error) => {
                let problem = self.mask(&error.message);
                (Kind::CompactionFailed { problem, retry, report: card.report() }, Err(error))
            }
        };
        card.finish(entry)?;
        if outcome.is_ok() {
            self.announce_compaction(Stage::Done, trigger).await;
        }
        Ok(outcome)
    }

    async fn announce_compaction(&self, stage: Stage, trigger: Trigger) {
        let host: HostRef = self.shared();
        for hooks in &self.setup().hooks {
            hooks.on_compaction(stage, trigger, &host).await;
        }
    }
}

/// Shows that a compaction is under way. One that is dropped unfinished was cancelled.
struct Card<'a> {
    session: &'a Session,
    item: Option<ItemId>,
    opening: CompactionReport,
    meter: Meter,
}

impl<'a> Card<'a> {
    fn start(session: &'a Session, trigger: Trigger) -> Self {
        let mut journal = session.journal.lock();
        let tokens = journal.conversation.tokens();
        let report = CompactionReport { trigger, tokens_before: tokens, tokens_after: tokens, usage: Usage::default() };
        let item =
            journal.feed.start_item(ItemBody::Compaction(CompactionItem { report, state: CompactionState::Running }));
        Self { session, item: Some(item), opening: report, meter: Meter::default() }
    }

    fn report(&self) -> CompactionReport {
        CompactionReport { usage: self.meter.reading(), ..self.opening }
    }

    fn finish(&mut self, entry: Kind) -> Result<(), hilt_store::Error> {
        self.session.journal.lock().append_finishing(entry, self.item.take().as_slice())
    }
}

impl Drop for Card<'_> {
    fn drop(&mut self) {
        if self.item.is_some() {
            // If the disk is full, the card is discarded and the run's own sync says so.
            let _ = self.finish(Kind::CompactionCancelled { report: self.report() });
        }
    }
}

impl Journal {
    fn entry_for(&self, compaction: Compaction, report: CompactionReport) -> Kind {
        let mut after = self.conversation.clone();
        match compaction {
            Compaction::Summary { summary, keep_from, shortened } => {
                let (summary, keep_from) = (summary.into(), after.source_of(keep_from).unwrap_or(self.log.next_id()));
                after.summarise(&summary, keep_from, &shortened);
                let report = Some(CompactionReport { tokens_after: after.tokens(), ..report });
                Kind::Compaction { summary, keep_from, shortened, report }
            }
            Compaction::Elision(elided) => {
                let stub = |(past, text): (PastResult, String)| {
                    Some(Stub {
                        reply: after.source_of(past.message)?,
                        call_id: past.result.call_id,
                        text: text.into(),
                    })
                };
                let stubs: Vec<Stub> = elided.into_iter().filter_map(stub).collect();
                after.elide(self.log.next_id(), &stubs);
                Kind::Elision { stubs, report: CompactionReport { tokens_after: after.tokens(), ..report } }
            }
        }
    }
}
