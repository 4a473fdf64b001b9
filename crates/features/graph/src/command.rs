//! `/graph`, which takes the same words as `hilt graph`.

use std::sync::Arc;

use hilt_ext::{Command, CommandError, Response, protocol::method::graph::AskGraph};

use crate::session::{Asker, Session};

pub(crate) fn graph(session: Arc<Session>) -> Command {
    let action = |typed: String, host| async move {
        let request = parse(&typed).map_err(CommandError)?;
        Ok(Response::Show(session.ask(request, Asker { stays: true, ..Asker::user(host).await? }).await?.view()))
    };
    let command = Command::new("graph", "Ask the code graph: callers, tests, impact, review and more", action);
    command.with_arguments("[action] [target] [--detail minimal|full]")
}

fn parse(typed: &str) -> Result<AskGraph, String> {
    let (mut request, mut plain, mut words) = (AskGraph::default(), Vec::new(), typed.split_whitespace());
    while let Some(word) = words.next() {
        let (flag, joined) = word.split_once('=').map_or((word, None), |(flag, value)| (flag, Some(value)));
        let mut value = || joined.or_else(|| words.next()).ok_or_else(|| format!("{flag} needs a value."));
        match flag {
            "--detail" => request.detail = value()?.parse()?,
            "--base" => request.base = Some(value()?.to_owned()),
            "--limit" => request.limit = Some(value()?.parse().map_err(|_| "--limit needs a number.")?),
            _ if flag.starts_with("--") => return Err(format!("There is no {flag}. Use --detail, --base or --limit.")),
            _ => plain.push(word),
        }
    }
    if let Some((action, target)) = plain.split_first() {
        (request.action, request.target) = (action.parse()?, target.join(" "));
    }
    Ok(request)
}
