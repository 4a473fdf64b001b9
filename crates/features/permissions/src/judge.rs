//! Takes a call through the three stages: the rules in force, the call's claims, and the decision.

use std::sync::Arc;

use hilt_ext::{
    Bounds, Decision, Effect, HostRef, PathTest, Terms, Verdict, config,
    protocol::{Attendance, Mode, method::permissions::Ruling},
    tool_names::{self, Class},
};
use parking_lot::Mutex;

use crate::{
    advice,
    claims::{self, Claim, Concern, Locator, Sieve, Via, Zone},
    decide::{Question, Readiness},
    places::Places,
    rules::{
        Kind, Rules,
        live::{Author, LiveRules},
        session::{Compiled, SessionRules},
    },
    sandbox::Confiner,
};

pub(crate) struct Judge {
    pub(crate) files: LiveRules,
    pub(crate) confiner: Confiner,
    unfiled: Compiled,
    places: Mutex<Option<Arc<Places>>>,
}

/// A call, and all that bears on it at one moment.
pub(crate) struct Case {
    tool: String,
    effects: Vec<Effect>,
    mode: Mode,
    terms: Vec<Terms>,
    pub(crate) rules: Rules,
}

/// The same, once the disk has been looked at.
#[derive(Clone, Copy)]
pub(crate) struct Call<'a> {
    pub(crate) tool: &'a str,
    pub(crate) claims: &'a [Claim],
    pub(crate) rules: &'a Rules,
    pub(crate) places: &'a Arc<Places>,
    pub(crate) attendance: Attendance,
}

impl Judge {
    pub(crate) fn new(files: LiveRules, confiner: Confiner) -> Self {
        Self { files, confiner, unfiled: Compiled::default(), places: Mutex::default() }
    }

    pub(crate) fn case(&self, tool: &str, effects: &[Effect], host: &HostRef) -> Result<Case, config::Error> {
        let (terms, tool) = (host.terms(), tool_names::equivalent(tool).unwrap_or(tool).to_owned());
        Ok(Case { rules: self.rules(&terms, host)?, tool, effects: effects.to_vec(), mode: host.mode(), terms })
    }

    pub(crate) fn rules(&self, terms: &[Terms], host: &HostRef) -> Result<Rules, config::Error> {
        let mut rules = self.filed_rules(host)?;
        rules.add(Kind::Unordered, self.unfiled.get(SessionRules::of(host), terms, &host.workspace()));
        Ok(rules)
    }

    pub(crate) fn filed_rules(&self, host: &HostRef) -> Result<Rules, config::Error> {
        self.files
            .current(if self.confiner.has_running_commands() { Author::RunningCommand } else { Author::User }, host)
    }

    pub(crate) async fn verdict(self: &Arc<Self>, case: Case, host: &HostRef) -> Verdict {
        let can_be_stopped =
            || self.confiner.is_always_on() || case.rules.iter().any(|rule| rule.ruling == Ruling::Deny);
        if case.mode == Mode::Yolo && !can_be_stopped() {
            return Verdict::new(Decision::AllowByDefault, "The mode is yolo.");
        }
        let (judge, host) = (Arc::clone(self), Arc::clone(host));
        let examined = tokio::task::spawn_blocking(move || judge.examine(case, &host)).await;
        examined
            .unwrap_or_else(|_| Verdict::new(Decision::Deny, "The permission check crashed. This is a bug in hilt."))
    }

    /// Makes the next decision look anew at where links and git's settings lead.
    pub(crate) fn forget_places(&self) {
        *self.places.lock() = None;
    }

    /// Blocking.
    pub(crate) fn places(&self, host: &HostRef) -> Arc<Places> {
        Arc::clone(self.places.lock().get_or_insert_with(|| Arc::new(Places::new(host))))
    }

    /// Blocking.
    fn examine(&self, Case { tool, effects, mode, terms, rules }: Case, host: &HostRef) -> Verdict {
        let places = self.places(host);
        let concern = if mode == Mode::Yolo { Concern::Denials } else { Concern::Everything };
        let sieve = Sieve::new(Locator::new(Arc::clone(&places), &rules, &terms), &rules, &tool, concern);
        let claims = claims::gather(&tool, &effects, &sieve);
        let call = Call { tool: &tool, claims: &claims, rules: &rules, places: &places, attendance: host.attendance() };
        let (findings, fallback) = (rules.findings(&tool, &claims), rules.fallback.as_ref());

        // A probe starts a program, so it waits until its result can matter.
        let env = &places.workspace.env;
        let probe = || (self.confiner.readiness(env), self.confiner.hides_inside(env));
        let (confines_always, sandbox) = (self.confiner.is_always_on(), Readiness::Missing(""));
        let mut question =
            Question { findings: &findings, fallback, mode, confines_always, sandbox, hides_inside: false };
        if question.need().is_some() {
            (question.sandbox, question.hides_inside) = probe();
        }
        let answer = question.decide();

        let trace = answer.trace(&tool, &places.workspace);
        let sandbox = answer.confinement.and_then(|need| self.confiner.cell(need, &question, call));
        let bounds = Bounds { sandbox, hides: hides(&question, call, sieve) };
        let mut verdict = Verdict { bounds, ..Verdict::new(answer.decision, answer.reason(&trace)) };
        verdict.trace = trace;
        if answer.ruling() == Ruling::Ask {
            if question.lines().next().is_some() {
                (question.sandbox, question.hides_inside) = probe();
            }
            verdict.rules = advice::rules(&question, &answer, call);
            verdict.remedy = Some(advice::remedy(&question, &verdict.rules));
        }
        verdict
    }
}

/// What a search must leave out. It runs only if all its claims are allowed or approved, so what those asked about stays in.
fn hides(question: &Question, call: Call, sieve: Sieve) -> Option<Arc<PathTest>> {
    let reads =
        question.findings.iter().filter(|finding| (finding.claim.class, finding.claim.via) == (Class::Read, Via::Call));
    let reads: Vec<_> = reads.filter_map(|finding| Some((finding, finding.claim.object.file()?))).collect();
    if sieve.catches_nothing() || !reads.iter().any(|(_, file)| file.is_folder) {
        return None;
    }
    let (tool, rules, asks) = (call.tool.to_owned(), call.rules.clone(), question.mode != Mode::Yolo);
    let (mut shows_secrets, mut approved) = (false, Vec::new());
    for (finding, _) in reads.iter().filter(|(_, file)| file.zone != Zone::Own) {
        shows_secrets |= finding.is_kept_secret;
        approved.extend(rules.matching(&tool, Class::Read, &finding.claim.object).with(Ruling::Ask).cloned());
    }
    Some(Arc::new(move |path| {
        sieve.catch(path).is_some_and(|object| {
            let found = rules.matching(&tool, Class::Read, &object);
            let would_ask = || {
                found.with(Ruling::Ask).any(|rule| !approved.iter().any(|other| Arc::ptr_eq(rule, other)))
                    || (!shows_secrets && rules.keeps_secret(&tool, Class::Read, &object))
            };
            found.first(Ruling::Deny).is_some() || (asks && would_ask())
        })
    }))
}
