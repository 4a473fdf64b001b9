//! What each contract tells a hook at the moments that are not about a call's input or result.

use hilt_ext::{Stage, llm::Message, protocol::Trigger};
use serde_json::{Value, json};

use crate::{event::Moment, runner::Occasion, shape::Shown};

fn named(moment: Moment, name: &str, damocles: Value, claude: Value) -> Occasion {
    Occasion { names: vec![name.to_owned()], damocles, claude, ..Occasion::plain(moment) }
}

pub(crate) fn start(source: &str) -> Occasion {
    named(Moment::SessionStart, source, json!({"reason": source}), json!({"source": source}))
}

pub(crate) fn end() -> Occasion {
    named(Moment::SessionEnd, "other", json!({"reason": "quit"}), json!({"reason": "other"}))
}

pub(crate) fn prompt(moment: Moment, text: &str) -> Occasion {
    let fields = json!({"prompt": text});
    Occasion { damocles: fields.clone(), claude: fields, ..Occasion::plain(moment) }
}

pub(crate) fn waiting(call: &Shown, title: &str) -> Occasion {
    let (kind, message) = ("permission_prompt", format!("hilt needs your approval: {title}"));
    let mut damocles = Occasion::of_call(Moment::Waiting, call).damocles;
    damocles["message"] = json!(message);
    for field in ["file_path", "command"].into_iter().filter(|&field| !call.input[field].is_null()) {
        damocles[field] = call.input[field].clone();
    }
    named(Moment::Waiting, kind, damocles, json!({"message": message, "notification_type": kind}))
}

pub(crate) fn compaction(stage: Stage, trigger: Trigger) -> Occasion {
    let (reason, kind) = match trigger {
        Trigger::Asked => ("manual", "manual"),
        Trigger::Threshold => ("threshold", "auto"),
        Trigger::Overflow => ("overflow", "auto"),
    };
    let moment = if stage == Stage::Starting { Moment::BeforeCompaction } else { Moment::AfterCompaction };
    let damocles = json!({"reason": reason, "will_retry": trigger == Trigger::Overflow, "from_extension": false});
    named(moment, kind, damocles, json!({"trigger": kind}))
}

pub(crate) fn stop(was_sent_back: bool, messages: &[Message]) -> Occasion {
    let last = messages.last().and_then(words).map(|(_, text)| text);
    Occasion {
        claude: json!({"stop_hook_active": was_sent_back, "last_assistant_message": last}),
        ..Occasion::plain(Moment::Stop)
    }
}

pub(crate) fn run_end(messages: &[Message]) -> Occasion {
    let messages: Vec<Value> =
        messages.iter().filter_map(words).map(|(role, content)| json!({"role": role, "content": content})).collect();
    Occasion { damocles: json!({"messages": messages}), ..Occasion::plain(Moment::RunEnd) }
}

fn words(message: &Message) -> Option<(&'static str, String)> {
    match message {
        Message::User(text) | Message::Illustrated { text, .. } => Some(("user", text.to_string())),
        Message::Assistant(reply) => Some(("assistant", reply.text())),
        Message::Note(_) | Message::Results(_) => None,
    }
}
