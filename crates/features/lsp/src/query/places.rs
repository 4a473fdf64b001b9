//! The protocol's many shapes of locations and symbols, as one list of places.

use std::collections::BTreeMap;

use hilt_ext::{
    Secrets,
    protocol::method::lsp::{Found, Operation, Place},
};
use hilt_sys::AbsPath;
use serde_json::Value;

use crate::{
    hidden::Hidden,
    source::{self, Position, items, one_line, path_of},
};

const MAX_PLACES: usize = 500;
const MAX_LINE_BYTES: usize = 160;
/// In the order of the protocol's numbers, which start at 1.
const KINDS: &str = "file module namespace package class method property field constructor enum interface function \
                     variable constant string number boolean array object key null variant struct event operator type";

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Hit {
    uri: String,
    position: Position,
    depth: usize,
    symbol: Option<String>,
}

impl Hit {
    /// `document` is the URI of the file that was asked about.
    pub(super) fn all_in(operation: Operation, answer: &Value, document: &str) -> Vec<Self> {
        let mut hits = Vec::new();
        for item in items(answer).chain(answer.is_object().then_some(answer)) {
            match operation {
                Operation::DocumentSymbol => Self::outline(item, document, 0, &mut hits),
                Operation::OutgoingCalls => hits.extend(Self::new(&item["to"], document)),
                Operation::IncomingCalls => hits.extend(items(&item["fromRanges"]).filter_map(|range| {
                    Some(Self { position: Position::start_of(range)?, ..Self::new(&item["from"], document)? })
                })),
                _ => hits.extend(Self::new(item, document)),
            }
        }
        // A search has the best matches first.
        if operation != Operation::WorkspaceSymbol {
            hits.sort();
        }
        hits.dedup();
        hits
    }

    /// Blocking.
    pub(super) fn is_in(&self, hidden: &Hidden) -> bool {
        path_of(&self.uri).is_some_and(|path| hidden.has(&path))
    }

    fn outline(symbol: &Value, document: &str, depth: usize, hits: &mut Vec<Self>) {
        hits.extend(Self::new(symbol, document).map(|hit| Self { depth, ..hit }));
        items(&symbol["children"]).for_each(|child| Self::outline(child, document, depth + 1, hits));
    }

    fn new(item: &Value, document: &str) -> Option<Self> {
        let location = item.get("location").unwrap_or(item);
        let range = ["targetSelectionRange", "selectionRange", "range"].iter().find_map(|name| location.get(name))?;
        let uri = location["targetUri"].as_str().or(location["uri"].as_str()).unwrap_or(document);
        Some(Self { uri: uri.to_owned(), position: Position::start_of(range)?, depth: 0, symbol: symbol(item) })
    }
}

fn symbol(item: &Value) -> Option<String> {
    let kind = item["kind"].as_u64().and_then(|kind| KINDS.split(' ').nth(kind.checked_sub(1)? as usize));
    let container = item["containerName"].as_str().filter(|name| !name.is_empty()).map(|name| format!(" in {name}"));
    let words = format!("{} {}{}", kind.unwrap_or_default(), item["name"].as_str()?, container.unwrap_or_default());
    Some(one_line(&words, MAX_LINE_BYTES))
}

/// Blocking. A server can point at any file, so only those of the `project` are quoted, and hidden ones are left out.
pub(super) fn describe(hits: Vec<Hit>, project: &AbsPath, hidden: &Hidden, secrets: &Secrets) -> Found {
    let (mut found, mut files, mut texts) = (Found::default(), BTreeMap::new(), BTreeMap::new());
    for Hit { uri, position, depth, symbol } in hits {
        let (path, is_hidden) = &*files.entry(uri.clone()).or_insert_with(|| {
            let path = path_of(&uri);
            (path.as_ref().map(AbsPath::real), path.is_some_and(|path| hidden.has(&path)))
        });
        if *is_hidden {
            continue;
        } else if found.places.len() == MAX_PLACES {
            found.left_out += 1;
            continue;
        }
        let text =
            path.as_ref().and_then(|path| texts.entry(path.clone()).or_insert_with(|| source::read(path)).clone());
        let is_quoted = path.as_ref().is_some_and(|path| path.starts_with(project));
        let line = text.as_deref().filter(|_| is_quoted).and_then(|text| position.line_in(text));
        found.places.push(Place {
            path: path.as_ref().map_or_else(|| one_line(&uri, 300), AbsPath::to_string),
            line: position.line + 1,
            column: position.column_in(text.as_deref().unwrap_or_default()),
            symbol,
            depth,
            source: line.map(|line| one_line(&secrets.mask(line), MAX_LINE_BYTES)),
        });
    }
    found
}
