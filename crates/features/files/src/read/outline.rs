//! The symbols of a file that is too long for one page, in as much detail as there is room for.

use std::collections::HashMap;

use hilt_ext::{HostRef, Secrets};
use hilt_syntax::{Declaration, Kind, Source};
use hilt_sys::{AbsPath, format::Format, text};

use super::page::Window;

/// Parsing more would keep the model waiting for a second, and such a file was generated.
const MAX_FILE_BYTES: usize = 2 << 20;
const MAX_SIGNATURE_BYTES: usize = 120;
const HEADING: &str = "[The file is long. Its outline, with the lines of each symbol";
/// Kept free for the heading, and for the note of a cut.
const NOTE_BYTES: usize = 200;

struct Entry<'a> {
    depth: usize,
    symbol: Declaration<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Detail {
    TopLevel,
    /// Without fields and variables.
    Code,
    Names,
    Signatures,
}

/// It takes at most half of the window, and leads over to the file's beginning. `None` if there are no symbols to show.
pub(super) fn of(path: &AbsPath, contents: &[u8], format: Format, window: Window, host: &HostRef) -> Option<String> {
    let path = path.to_string();
    if contents.len() > MAX_FILE_BYTES || !Source::is_mapped(&path) {
        return None;
    }
    let text = format.decode(contents);
    let symbols = list(&Source::new(&path, &text)?, window.max_bytes / 2, &host.secrets())?;
    Some(format!("{symbols}[Read a symbol with offset and limit. The file begins:]\n"))
}

fn list(source: &Source<'_>, max_bytes: usize, secrets: &Secrets) -> Option<String> {
    let facts = source.facts();
    let mut depths = HashMap::new();
    let nest = |symbol: Declaration<'_>| {
        let depth = symbol.parent.and_then(|parent| depths.get(&parent)).map_or(0, |depth| depth + 1);
        depths.insert(symbol.id, depth);
        depth
    };
    let entries: Vec<Entry<'_>> = facts
        .declarations()
        .map(nest)
        .zip(facts.declarations())
        .map(|(depth, symbol)| Entry { depth, symbol })
        .collect();

    let mut cut = None;
    for detail in [Detail::Signatures, Detail::Names, Detail::Code, Detail::TopLevel] {
        let mut lines = String::new();
        let left_out = entries.iter().filter(|entry| entry.is_shown(detail)).find(|entry| {
            let line = entry.render(detail, source, secrets);
            let fits = lines.len() + line.len() + NOTE_BYTES <= max_bytes;
            lines.extend(fits.then_some(line));
            !fits
        });
        if lines.is_empty() {
            continue;
        }
        let heading = format!("{HEADING}{}]\n", detail.remark());
        match left_out.map(|entry| entry.symbol.lines.start()) {
            Some(line) => cut = Some(format!("{heading}{lines}[No room for the symbols from line {line} on.]\n")),
            // A lone class around everything says less than the first of its members do.
            None if detail == Detail::TopLevel && lines.lines().count() == 1 => {}
            None => return Some(heading + &lines),
        }
    }
    cut
}

impl Detail {
    fn remark(self) -> &'static str {
        match self {
            Self::Signatures | Self::Names => "",
            Self::Code => "; no fields or variables",
            Self::TopLevel => "; no members or variables",
        }
    }
}

impl Entry<'_> {
    fn is_shown(&self, detail: Detail) -> bool {
        let is_data = matches!(self.symbol.kind, Kind::Field | Kind::Variable | Kind::Variant);
        detail >= Detail::Names || (!is_data && (detail == Detail::Code || self.depth == 0))
    }

    fn render(&self, detail: Detail, source: &Source<'_>, secrets: &Secrets) -> String {
        let Declaration { name, kind, lines, owner, parent, .. } = &self.symbol;
        let signature = source.signature(&self.symbol);
        let kind = kind.label(source.language.name, &signature);
        let label = match detail {
            Detail::Signatures => text::headline(&secrets.mask(signature), MAX_SIGNATURE_BYTES),
            _ => String::new(),
        };
        let name = text::headline(&secrets.mask(*name), MAX_SIGNATURE_BYTES);
        let label = match owner.filter(|owner| parent.is_none() && !label.contains(owner)) {
            None if label.contains(&name) => label,
            None => format!("{kind} {name}"),
            Some(owner) if label.contains(&name) => format!("{owner}: {label}"),
            Some(owner) => format!("{kind} {owner}.{name}"),
        };
        format!("{}{}-{} {label}\n", "  ".repeat(self.depth), lines.start(), lines.end())
    }
}
