//! The session as features see it.

use std::{
    io::{self, Write},
    sync::Arc,
};

use async_trait::async_trait;
use hilt_ext::{
    Anchor, Compacting, Contents, Custody, Decision, Effect, Exposure, Finding, Finished, Host, HostRef, LastReply,
    Mark, PastResult, Prepared, Pressure, Secrets, SideRequest, Terms, ToolCall, Verdict, Ward, Workspace,
};
use hilt_llm::{Image, Message, ModelChoice, ModelInfo, Stop, ToolSpec, Usage};
use hilt_protocol::{
    Answer, Attendance, CommandSpec, Error, ErrorKind, Event, ItemBody, Level, Mode, Prompt, PromptBody, PromptId,
    Section, SessionId, View, method::MethodCall,
};
use hilt_store::{Depth, EntryId, Kind};
use hilt_sys::{
    AbsPath, Capture,
    fs::{create_private_dir, private_file_options},
};
use serde_json::Value;
use tokio::sync::oneshot;

use crate::{from_provider, from_store, preview, queue::Queued, run::Run, session::Session, tree};

const OUTPUT_BUDGET: std::ops::RangeInclusive<u64> = 2 << 10..=48 << 10;

#[async_trait]
impl Host for Session {
    fn session_id(&self) -> &SessionId {
        &self.id
    }

    fn workspace(&self) -> Arc<Workspace> {
        Arc::clone(&self.setup().workspace)
    }

    async fn reload(&self) -> Result<(), Error> {
        self.shared().reload_in(&self.workspace().folder).await
    }

    async fn change_folder(&self, folder: AbsPath) -> Result<(), Error> {
        self.shared().reload_in(&folder).await?;
        self.shared().before_work().await;
        Ok(())
    }

    fn side_folder(&self) -> &AbsPath {
        &self.side_folder
    }

    fn attendance(&self) -> Attendance {
        self.attendance
    }

    fn mode(&self) -> Mode {
        self.journal.lock().feed.state().mode
    }

    fn set_mode(&self, mode: Mode) {
        self.journal.lock().feed.publish(Event::ModeChanged { mode });
        self.mode_changes.send_replace(());
        // Otherwise it is logged with the first message.
        if !self.journal.lock().log.is_empty() {
            self.append_aside(Kind::Mode(mode));
        }
    }

    fn model(&self) -> ModelInfo {
        self.provider().model().clone()
    }

    fn choice(&self) -> ModelChoice {
        self.control.lock().choice.clone()
    }

    fn set_model(&self, choice: ModelChoice) -> Result<(), Error> {
        self.choose(choice).map_err(from_provider)
    }

    fn set_panel(&self, id: &str, section: Option<(String, View)>) {
        if self.attendance == Attendance::Attended {
            let section = section.map(|(title, view)| Section { id: id.to_owned(), title, view: self.masked(view) });
            self.journal.lock().feed.set_section(id, section);
        }
    }

    fn set_title(&self, title: &str) {
        let (title, feed) = (self.mask(title), &mut self.journal.lock().feed);
        if self.attendance == Attendance::Attended && title != feed.state().title {
            feed.publish(Event::TitleChanged { title });
        }
    }

    fn secrets(&self) -> Arc<Secrets> {
        Arc::clone(&self.setup().secrets)
    }

    fn tools(&self) -> Vec<(Arc<ToolSpec>, Exposure)> {
        let provider = self.provider();
        self.setup().tools.iter().map(|(spec, tool)| (Arc::clone(spec), tool.exposure(provider.model()))).collect()
    }

    fn commands(&self) -> Vec<CommandSpec> {
        self.shared().all_commands().into_iter().map(|command| command.spec).collect()
    }

    async fn call_untyped(&self, MethodCall { method, params }: MethodCall) -> Result<Value, Error> {
        let handler = self.setup().hooks.iter().flat_map(|hooks| hooks.methods()).find(|found| found.method == method);
        let unavailable = || Error::new(ErrorKind::Unavailable, format!("This build of hilt does not have {method}."));
        (handler.ok_or_else(unavailable)?.action)(params, self.shared()).await
    }

    fn terms(&self) -> Vec<Terms> {
        let host: HostRef = self.shared();
        self.setup().hooks.iter().filter_map(|hooks| hooks.terms(&host)).collect()
    }

    async fn checks(&self) -> Vec<Finding> {
        self.check_up(self.shared()).await
    }

    async fn verdict(&self, call: &ToolCall, effects: &[Effect]) -> Verdict {
        let (host, mut verdicts): (HostRef, _) = (self.shared(), Vec::new());
        for hooks in &self.setup().hooks {
            verdicts.extend(hooks.judge(call, effects, &host).await);
        }
        Verdict::combine(verdicts).unwrap_or_else(|| Verdict::new(Decision::Ask, "No rule allows it."))
    }

    async fn custody(&self, ward: Ward) -> Custody {
        let host: HostRef = self.shared();
        for hooks in &self.setup().hooks {
            if let Some(custody) = hooks.custody(ward, &host).await {
                return custody;
            }
        }
        Custody::Free
    }

    async fn run_tool(&self, call: ToolCall) -> Finished {
        self.current_run().run_aside(call).await
    }

    async fn run_for_user(&self, name: &str, prepared: Prepared) -> Finished {
        self.current_run().run_for_user(name, prepared).await
    }

    fn pressure(&self) -> Pressure {
        let conversation = &self.journal.lock().conversation;
        Pressure { tokens: conversation.tokens(), fixed_tokens: conversation.fixed_tokens(), overflowed: false }
    }

    async fn contents(&self) -> Contents {
        self.shared().preview_contents().await
    }

    async fn request_body(&self, message: Option<&str>) -> Result<String, hilt_llm::Error> {
        self.shared().preview_body(message).await
    }

    async fn compact(&self, attempt: Compacting<'_>) -> Result<(), Error> {
        self.attempt_compaction(attempt).await.map_err(from_store)?.map_err(from_provider)
    }

    async fn clear(&self) -> Result<(), Error> {
        if self.journal.lock().log.is_empty() {
            self.journal.lock().feed.publish(Event::Cleared);
            return Ok(());
        }
        self.journal.lock().append(Kind::Clear {}).map_err(from_store)?;
        self.shared().before_work().await;
        Ok(())
    }

    fn head(&self) -> Mark {
        Mark(self.journal.lock().log.next_id().0 - 1)
    }

    fn anchors(&self) -> Result<Vec<Anchor>, Error> {
        self.journal.lock().log.history(Depth::InSight).map(tree::anchors).map_err(from_store)
    }

    async fn move_head(&self, to: Mark) -> Result<(), Error> {
        self.move_to(to).map_err(from_store)?;
        self.shared().before_work().await;
        Ok(())
    }

    fn copy_session(&self) -> Result<SessionId, Error> {
        self.copy_branch()
    }

    fn offer_draft(&self, text: &str) {
        self.journal.lock().feed.publish(Event::DraftOffered { text: text.to_owned(), images: Vec::new() });
    }

    fn retry(&self) -> Result<(), Error> {
        let again = self.journal.lock().retry()?;
        self.control.lock().inbox.push_front(again);
        Ok(())
    }

    fn messages(&self) -> Vec<Message> {
        self.journal.lock().conversation.messages().to_vec()
    }

    fn results(&self) -> Vec<PastResult> {
        self.journal.lock().conversation.results()
    }

    fn user_messages(&self) -> Vec<Arc<str>> {
        self.journal.lock().user_messages.clone()
    }

    fn user_words_before(&self, index: usize) -> Vec<Arc<str>> {
        let journal = self.journal.lock();
        let end = journal.conversation.source_of(index).unwrap_or(journal.log.next_id());
        journal.user_words.iter().filter(|(id, _)| *id < end).map(|(_, words)| Arc::clone(words)).collect()
    }

    fn context_id(&self) -> u64 {
        self.journal.lock().conversation.context_id().0
    }

    fn record(&self, feature: &str, data: Value) {
        if let Ok(data) = serde_json::value::to_raw_value(&data) {
            self.append_aside(Kind::Record { feature: feature.to_owned(), data });
        }
    }

    fn records(&self, feature: &str) -> Vec<Value> {
        self.journal.lock().records.since(EntryId::default(), feature)
    }

    fn records_since_clear(&self, feature: &str) -> Vec<Value> {
        let journal = self.journal.lock();
        journal.records.since(journal.cleared_at, feature)
    }

    fn records_in_sight(&self, feature: &str) -> Vec<Value> {
        let journal = self.journal.lock();
        journal.records.since(journal.conversation.whole_from(), feature)
    }

    fn set_ruling(&self, feature: &str, data: Value) {
        let _last_use = self.journal.lock().log.keep_last_use();
        self.append_aside(Kind::Ruling { feature: feature.to_owned(), data });
    }

    fn ruling(&self, feature: &str) -> Option<Value> {
        self.journal.lock().records.rulings().find(|(name, _)| *name == feature).map(|(_, data)| data.clone())
    }

    fn show(&self, level: Level, text: &str) {
        self.journal.lock().feed.add_item(ItemBody::Notice { level, text: self.mask(text) });
    }

    fn notify(&self, level: Level, text: &str) {
        self.append_aside(Kind::Notice { level, text: self.mask(text) });
    }

    fn send_note(&self, text: &str) {
        self.post(Queued::Message(Kind::Note { text: self.mask(text).into() }));
    }

    async fn ask(&self, body: PromptBody) -> Option<Answer> {
        if self.attendance == Attendance::Unattended {
            return None;
        }
        let cancel = self.cancel_token().unwrap_or_else(|| self.closing.clone());
        let (asker, answer) = oneshot::channel();
        let _open = OpenPrompt::new(self, body, asker);
        cancel.run_until_cancelled(answer).await?.ok()
    }

    async fn side_request(&self, side: SideRequest<'_>) -> Result<(String, Stop), hilt_llm::Error> {
        self.shared().send_side_request(side).await
    }

    async fn repeat_request(&self) -> Option<Result<Usage, hilt_llm::Error>> {
        self.shared().repeat_last().await
    }

    fn last_reply(&self) -> Option<LastReply> {
        self.journal.lock().last_reply.clone()
    }

    fn spent(&self) -> f64 {
        *self.spent.lock()
    }

    fn output_budget(&self) -> usize {
        // An eighth of the window, at four bytes a token.
        (self.provider().model().context_window / 2).clamp(*OUTPUT_BUDGET.start(), *OUTPUT_BUDGET.end()) as usize
    }

    fn capture(&self, budget: usize) -> Capture {
        Capture::new(budget, self.side_folder.join("output").join(new_file_name("txt")).to_path_buf())
    }

    fn store_image(&self, media_type: &str, bytes: &[u8]) -> io::Result<Image> {
        let file = new_file_name(media_type.rsplit('/').next().unwrap_or_default());
        create_private_dir(&self.side_folder)?;
        private_file_options().write(true).create_new(true).open(self.side_folder.join(&file))?.write_all(bytes)?;
        Ok(Image { media_type: media_type.to_owned(), file })
    }
}

impl Session {
    #[expect(clippy::expect_used, reason = "a session exists only inside its Arc, and is borrowed from it")]
    pub(crate) fn shared(&self) -> Arc<Self> {
        self.this.upgrade().expect("the session is alive")
    }

    /// Shares the cancel of the run that is under way, if there is one.
    fn current_run(&self) -> Run {
        Run::new(self.shared(), self.cancel_token().unwrap_or_else(|| self.closing.child_token()))
    }

    /// For entries that nothing waits on. If the disk is full, the run's own next entry says so.
    pub(crate) fn append_aside(&self, kind: Kind) {
        if !preview::is_drafting()
            && let Err(error) = self.journal.lock().append(kind)
        {
            log::warn!("{error}");
        }
    }
}

fn new_file_name(extension: &str) -> String {
    format!("{:012x}.{extension}", fastrand::u64(..1 << 48))
}

/// Closes the prompt however the wait for it ends.
struct OpenPrompt<'a> {
    session: &'a Session,
    id: PromptId,
}

impl<'a> OpenPrompt<'a> {
    fn new(session: &'a Session, body: PromptBody, asker: oneshot::Sender<Answer>) -> Self {
        let mut control = session.control.lock();
        control.last_prompt += 1;
        let id = PromptId(control.last_prompt);
        control.prompts.insert(id, asker);
        session.journal.lock().feed.publish(Event::PromptOpened { prompt: Prompt { id, body } });
        Self { session, id }
    }
}

impl Drop for OpenPrompt<'_> {
    fn drop(&mut self) {
        self.session.control.lock().prompts.remove(&self.id);
        self.session.journal.lock().feed.publish(Event::PromptClosed { id: self.id });
    }
}
