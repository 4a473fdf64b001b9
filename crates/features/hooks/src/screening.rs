//! Puts a call to the hooks that come before it. Every one of them sees the input that would run.

use std::sync::Arc;

use hilt_ext::{
    Decision, Effect, HostRef, ToolCall, Verdict,
    tool_names::{self, Class},
};

use crate::{
    config::Hook,
    event::{Contract, Moment},
    reply::{Reply, Stance},
    runner::{Failure, Occasion, Runner},
    shape,
};

pub(crate) fn concerns(runner: &Runner, call: &ToolCall, host: &HostRef) -> bool {
    occasions(call, host).iter().any(|occasion| !runner.matching(occasion).is_empty())
}

/// After a rewrite, the other hooks are asked again. Each hook rewrites once at the most.
pub(crate) async fn screen(runner: &Runner, call: &mut ToolCall, host: &HostRef) -> Reply {
    let mut rewriters: Vec<(Arc<Hook>, Reply)> = Vec::new();
    'again: loop {
        let mut parts = Vec::new();
        for occasion in occasions(call, host) {
            let mut part = Reply::default();
            for hook in runner.matching(&occasion) {
                let has_rewritten = rewriters.iter().position(|(earlier, _)| Arc::ptr_eq(earlier, &hook));
                let mut reply = match has_rewritten {
                    Some(last) if last + 1 == rewriters.len() => continue,
                    _ => ask(runner, &hook, &occasion, call, host).await,
                };
                let update = reply.input.take().filter(|_| has_rewritten.is_none());
                if reply.stance == Stance::Block {
                    return reply;
                } else if let Some(update) = update {
                    if let Err(why) = shape::rewrite(call, &update, hook.event.contract) {
                        return Reply { stance: Stance::Block, reason: why.to_owned(), ..reply };
                    }
                    rewriters.push((hook, reply));
                    continue 'again;
                }
                part.merge(reply);
            }
            rewriters.last().into_iter().for_each(|(_, reply)| part.merge(reply.clone()));
            parts.push(part);
        }
        return of_whole(parts);
    }
}

async fn ask(runner: &Runner, hook: &Arc<Hook>, occasion: &Occasion, call: &ToolCall, host: &HostRef) -> Reply {
    let changes_things = matches!(tool_names::class(&call.name), Class::Edit | Class::Execute);
    match runner.ask(hook, occasion, host).await {
        Err(Failure::Broken(reason)) if changes_things && hook.event.contract == Contract::Damocles => {
            Reply { stance: Stance::Block, reason, ..Reply::default() }
        }
        other => other.unwrap_or_default(),
    }
}

fn occasions(call: &ToolCall, host: &HostRef) -> Vec<Occasion> {
    shape::show(call, &host.workspace()).iter().map(|shown| Occasion::of_call(Moment::BeforeTool, shown)).collect()
}

/// A patch is allowed only if each of its files is.
pub(crate) fn of_whole(parts: Vec<Reply>) -> Reply {
    let is_partly_silent = parts.iter().any(|part| part.stance == Stance::Silent);
    let mut whole = Reply::default();
    parts.into_iter().for_each(|part| whole.merge(part));
    if whole.stance == Stance::Allow && is_partly_silent {
        whole.stance = Stance::Silent;
    }
    whole
}

/// The file tools mend look-alike characters in a name, which would take a call past a guard on that name.
pub(crate) fn respelled(call: &ToolCall, effects: &[Effect], host: &HostRef) -> Option<Verdict> {
    let workspace = host.workspace();
    let shown = shape::show(call, &workspace);
    let named: Vec<_> =
        shown.iter().filter_map(|it| Some(workspace.resolve(it.input["file_path"].as_str()?).real())).collect();
    let file_tools = matches!(call.name.as_str(), "read" | "write" | "edit" | "apply_patch") && !named.is_empty();
    let other = effects.iter().filter(|_| file_tools).find_map(|effect| match effect {
        Effect::Read(path) | Effect::Write(path) => Some(path).filter(|path| !named.contains(&path.real())),
        _ => None,
    })?;
    Some(Verdict::new(
        Decision::Deny,
        format!("Hooks check files by name, so spell it exactly: {}", workspace.show(other)),
    ))
}
