//! The nine operations, for the tool and for the method.

mod places;

use std::{sync::Arc, time::Duration};

use hilt_ext::{
    Decision, Effect, HostRef, PathTest, ToolCall, Workspace,
    protocol::{
        Error, ErrorKind,
        method::lsp::{Found, Operation, Query},
    },
};
use hilt_sys::{AbsPath, text};
use serde_json::{Value, json};
use tokio::task::spawn_blocking;

use self::places::Hit;
use crate::{
    changes::Tracker,
    connection::{Connection, Failure},
    hidden::Hidden,
    server::{Server, Status},
    source::{MAX_FILE_BYTES, Text, items, uri},
    tool,
};

/// For loading the project, and again for the answer.
const TIME_LIMIT: Duration = Duration::from_secs(60);
const WITHHELD: &str = "The answer is withheld, as the symbol is declared in a secret or denied file.";

/// An answer can be about any file of the project, and naming the folder gets the files that must stay hidden.
pub(crate) fn effects(query: &Query, workspace: &Workspace) -> Vec<Effect> {
    vec![Effect::Read(workspace.resolve(&query.path)), Effect::Read(workspace.sources.root.clone())]
}

/// The method. Its caller needs no approval, and is held to the deny rules.
pub(crate) async fn answer(query: Query, tracker: Arc<Tracker>, host: HostRef) -> Result<Found, Error> {
    let call = ToolCall { name: tool::NAME.to_owned(), input: json!(query) };
    let verdict = host.verdict(&call, &effects(&query, &host.workspace())).await;
    let found = match verdict.decision {
        Decision::Deny => Err(verdict.reason),
        _ => run(&query, &tracker, verdict.bounds.hides, &host).await,
    };
    found.map_err(|why| Error::new(ErrorKind::Invalid, why))
}

/// The error is whole sentences.
pub(crate) async fn run(
    query: &Query,
    tracker: &Tracker,
    hides: Option<Arc<PathTest>>,
    host: &HostRef,
) -> Result<Found, String> {
    let workspace = host.workspace();
    let Some((assignment, text)) = tracker.assign(&workspace.resolve(&query.path), host).await else {
        return Err(why_no_server(&query.path, tracker, host));
    };
    let text =
        text.ok_or_else(|| format!("{} is not a text file of up to {} MB.", query.path, MAX_FILE_BYTES >> 20))?;
    let (path, params) = (&assignment.path, params(query, &assignment.path, &text)?);
    tracker.fleet.enforce_custody(host).await;
    let server = tracker.fleet.server(&assignment, host);
    let server = server.ok_or("Language servers run only in a folder that the user has trusted. Search instead.")?;
    prepare(&server, tracker, path, text).await?;

    let (id, operation, document, hidden) = (&server.spec.id, query.operation, uri(path), Hidden(hides));
    let answer = tokio::time::timeout(TIME_LIMIT, ask(operation, params, &hidden, &server.connection)).await;
    let answer = answer.map_err(|_| format!("{id} did not answer within {} s.", TIME_LIMIT.as_secs()))?;
    let (answer, secrets) = (answer.map_err(|failure| format!("{id} {failure}."))?.ok_or(WITHHELD)?, host.secrets());
    let describe = move || {
        if operation == Operation::Hover {
            let text = text::printable(hover_text(&answer["contents"]).trim()).into_owned();
            return Found { text: Some(text).filter(|text| !text.is_empty()), ..Found::default() };
        }
        places::describe(Hit::all_in(operation, &answer, &document), &workspace.sources.root.real(), &hidden, &secrets)
    };
    spawn_blocking(describe).await.map_err(|error| error.to_string())
}

fn why_no_server(path: &str, tracker: &Tracker, host: &HostRef) -> String {
    let is_installed = !tracker.fleet.candidates(path.as_ref(), host).is_empty();
    match tracker.fleet.specs.iter().find(|spec| spec.serves(path.as_ref())) {
        None => format!("No language server is set up for {path}."),
        Some(spec) if is_installed => format!("{path} is in no trusted project that {} can serve.", spec.id),
        Some(spec) => format!("{} is not installed. Search instead.", spec.program),
    }
}

/// Until the server has loaded the project, and has every file as it is now.
async fn prepare(server: &Arc<Server>, tracker: &Tracker, path: &AbsPath, text: Text) -> Result<(), String> {
    if !server.has_ended() {
        server.look_around();
        tracker.reread(server, &[]).await;
        server.with(|checker| checker.find(path, text));
    }
    let (id, is_in_time) = (&server.spec.id, server.until(TIME_LIMIT, |checker| checker.is_in_step()).await);
    match server.status() {
        Status::Failed { why, .. } => Err(format!("{id} is not running. {why}")),
        _ if is_in_time => Ok(()),
        _ => Err(format!("{id} is still loading the project. Try again later, or search instead.")),
    }
}

fn params(query: &Query, path: &AbsPath, text: &str) -> Result<Value, String> {
    let document = json!({ "uri": uri(path) });
    Ok(match query.operation {
        Operation::DocumentSymbol => json!({ "textDocument": document }),
        Operation::WorkspaceSymbol => {
            json!({ "query": query.symbol.as_ref().ok_or("Give the symbol to search for.")? })
        }
        Operation::References => {
            json!({ "textDocument": document, "position": position(query, text)?, "context": { "includeDeclaration": true } })
        }
        _ => json!({ "textDocument": document, "position": position(query, text)? }),
    })
}

fn position(Query { path, line, column, symbol, .. }: &Query, text: &str) -> Result<Value, String> {
    let number = line.ok_or("This operation needs a line.")?;
    let line = number.checked_sub(1).and_then(|index| text.lines().nth(index as usize));
    let line = line.ok_or_else(|| format!("{path} has the lines 1 to {}.", text.lines().count()))?;
    let at_column =
        column.and_then(|column| line.char_indices().nth(column.checked_sub(1)? as usize)).map(|(at, _)| at);
    let offset = match (symbol.as_deref().filter(|symbol| !symbol.is_empty()), column) {
        // Counting is what a model gets wrong, so the column only chooses among the name's occurrences.
        (Some(symbol), _) => whole_words(line, symbol)
            .min_by_key(|offset| offset.abs_diff(at_column.unwrap_or_default()))
            .ok_or_else(|| format!("Line {number} of {path} does not have that name."))?,
        (None, Some(_)) => at_column
            .ok_or_else(|| format!("Line {number} of {path} has the columns 1 to {}.", line.chars().count()))?,
        (None, None) => return Err("This operation needs a symbol on the line, or a column.".to_owned()),
    };
    Ok(json!({ "line": number - 1, "character": line[..offset].encode_utf16().count() }))
}

/// The offsets of the last part of a name such as `cart.total`, wherever that name is not part of a longer one.
fn whole_words<'a>(line: &'a str, name: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_in_word = |character: char| character.is_alphanumeric() || character == '_';
    let is_whole = move |start: &usize| {
        !line[..*start].ends_with(is_in_word) && !line[start + name.len()..].starts_with(is_in_word)
    };
    let last_part = name.rfind(['.', ':']).map(|dot| dot + 1).filter(|at| *at < name.len()).unwrap_or_default();
    line.match_indices(name).map(|(start, _)| start).filter(is_whole).map(move |start| start + last_part)
}

/// `None` if the answer would tell of what is in a hidden file, without having a place there to be left out by.
async fn ask(
    operation: Operation,
    params: Value,
    hidden: &Hidden,
    connection: &Connection,
) -> Result<Option<Value>, Failure> {
    let (method, then) = match operation {
        Operation::Definition => ("textDocument/definition", None),
        Operation::References => ("textDocument/references", None),
        Operation::Hover => ("textDocument/hover", None),
        Operation::DocumentSymbol => ("textDocument/documentSymbol", None),
        Operation::WorkspaceSymbol => ("workspace/symbol", None),
        Operation::Implementation => ("textDocument/implementation", None),
        Operation::PrepareCallHierarchy => ("textDocument/prepareCallHierarchy", None),
        Operation::IncomingCalls => ("textDocument/prepareCallHierarchy", Some("callHierarchy/incomingCalls")),
        Operation::OutgoingCalls => ("textDocument/prepareCallHierarchy", Some("callHierarchy/outgoingCalls")),
    };
    if operation == Operation::Hover && !hidden.is_empty() {
        let definition = connection.request("textDocument/definition", params.clone()).await?;
        // Not every server has it. Where it differs, as in a header, it is what has the documentation.
        let declaration = connection.request("textDocument/declaration", params.clone()).await.unwrap_or_default();
        if leads_into(hidden, definition).await || leads_into(hidden, declaration).await {
            return Ok(None);
        }
    }
    let answer = connection.request(method, params).await?;
    let Some(method) = then else { return Ok(Some(answer)) };
    let mut calls = Vec::new();
    for item in items(&answer) {
        if operation == Operation::OutgoingCalls && leads_into(hidden, item.clone()).await {
            return Ok(None);
        } else if let Value::Array(more) = connection.request(method, json!({ "item": item })).await? {
            calls.extend(more);
        }
    }
    Ok(Some(calls.into()))
}

async fn leads_into(hidden: &Hidden, locations: Value) -> bool {
    let hidden = hidden.clone();
    let look = move || Hit::all_in(Operation::Definition, &locations, "").iter().any(|hit| hit.is_in(&hidden));
    spawn_blocking(look).await.unwrap_or(true)
}

fn hover_text(contents: &Value) -> String {
    match contents {
        Value::Array(parts) => parts.iter().map(hover_text).collect::<Vec<_>>().join("\n\n"),
        part => part.as_str().or(part["value"].as_str()).unwrap_or_default().to_owned(),
    }
}
