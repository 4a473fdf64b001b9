//! An answer as text, for a model and a person alike.

use std::{
    collections::BTreeSet,
    fmt::{self, Write},
};

use super::{Answer, Entry, Section};

const MAX_LINE_NUMBERS: usize = 6;

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        if let Some(subject) = &self.subject {
            writeln!(text, "{}", line(subject, &subject.path))?;
        }
        if let Some(source) = &self.source {
            writeln!(text, "{source}")?;
        }
        if !self.figures.is_empty() {
            let figures = self.figures.iter().map(|(name, count)| format!("{}: {count}", name.replace('_', " ")));
            writeln!(text, "{}", figures.collect::<Vec<_>>().join(", "))?;
        }
        for section in &self.sections {
            write_section(&mut text, section, self.subject.as_ref().map_or("", |subject| &subject.path))?;
        }
        self.notes.iter().try_for_each(|note| writeln!(text, "{note}"))?;
        f.write_str(text.trim_end())
    }
}

/// Paths take the most tokens, so where they repeat, each is a heading.
fn write_section(text: &mut String, Section { title, total, entries, .. }: &Section, subject: &str) -> fmt::Result {
    match entries.len() {
        0 => return writeln!(text, "{title}: {total}"),
        shown if shown < *total => writeln!(text, "{title} ({shown} of {total}):")?,
        _ => writeln!(text, "{title} ({total}):")?,
    }
    let files: Vec<&[Entry]> = entries.chunk_by(|one, next| one.path == next.path).collect();
    let is_outline = files.len() == 1 && entries[0].path == subject && entries[0].depth.is_some();
    let paths: BTreeSet<&str> = entries.iter().map(|entry| entry.path.as_str()).collect();
    let is_by_file = !is_outline
        && files.len() == paths.len()
        && 3 * files.len() <= 2 * entries.len()
        && entries.iter().all(|entry| !entry.lines.is_empty() && entry.depth.unwrap_or(0) == 0);
    for entries in files {
        if is_by_file {
            writeln!(text, " {}", entries[0].path)?;
        }
        for entry in entries {
            let (path, indent) = (if is_by_file || is_outline { "" } else { &entry.path }, entry.depth.unwrap_or(0));
            writeln!(text, "  {}{}", "  ".repeat(indent), line(entry, path))?;
        }
    }
    Ok(())
}

fn line(entry: &Entry, path: &str) -> String {
    let mut numbers = entry.lines.iter().take(MAX_LINE_NUMBERS).map(u32::to_string).collect::<Vec<_>>().join(",");
    match entry.last_line {
        _ if entry.lines.len() > MAX_LINE_NUMBERS => {
            numbers += &format!(",+{} more", entry.lines.len() - MAX_LINE_NUMBERS)
        }
        Some(last) if entry.lines != [last] => numbers += &format!("-{last}"),
        _ => {}
    }
    // In an outline, the signature says the kind and the name.
    let is_named_by_code = entry.depth.is_some() && entry.code.contains(&entry.name) && !entry.code.is_empty();
    let what = if is_named_by_code { String::new() } else { joined(&[&entry.kind, &entry.name], " ") };
    let note = if entry.note.is_empty() { String::new() } else { format!("[{}]", entry.note) };
    joined(&[&joined(&[path, &numbers], ":"), &joined(&[&what, &entry.code], ": "), &note], " ")
}

fn joined(parts: &[&str], separator: &str) -> String {
    parts.iter().copied().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(separator)
}
