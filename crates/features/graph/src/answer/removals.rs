//! What still names the symbols and files that are gone. No edge leads to those, so only the text can tell.

use hilt_ext::protocol::method::graph::Entry;
use hilt_index::{Result, Symbol};

use super::{
    Inquiry, brief, counted,
    mentions::{Mentions, Place},
    roles::{around, folder_of},
};

const SHOWN_PLACES: usize = 3;
/// Such a file is imported by the name of its folder.
const FOLDER_STEMS: [&str; 4] = ["__init__", "index", "mod", "init"];

pub(super) struct Breakage<'s> {
    pub(super) gone: &'s Symbol,
    /// Each with the first line that names it.
    pub(super) users: Vec<(Symbol, u32)>,
}

impl Inquiry<'_> {
    /// An entry for each, those that are still named first, and what those are likely to break.
    pub(super) fn removals<'s>(&self, removed: &[&'s Symbol]) -> Result<(Vec<Entry>, Vec<Breakage<'s>>)> {
        let search = self.mentions(removed.iter().map(|gone| written_name(gone)))?;
        let (mut entries, mut breakages) = (Vec::new(), Vec::new());
        for &gone in removed {
            let Some(mentions) = search.mentions.get(written_name(gone)) else { continue };
            let is_file = gone.id.is_top_level();
            let has_namesake = !is_file && self.graph.named(&gone.name)?.iter().any(|other| other.name == gone.name);
            let (count, places) = match is_file || has_namesake {
                true => self.loose_imports(gone, mentions).map(|places| (places.len(), places))?,
                false => (mentions.count, mentions.places.clone()),
            };
            let shown = places.iter().take(SHOWN_PLACES).map(|place| format!("{}:{}", place.file.path, place.line));
            let (rank, note) = match count {
                0 if is_file => (2, "no import of it was found".to_owned()),
                0 if has_namesake => (1, "another symbol has that name, so grep for uses".to_owned()),
                0 => (2, "named nowhere now".to_owned()),
                _ => (
                    0,
                    format!("still named in {}, such as {}", counted(count, "place"), Vec::from_iter(shown).join(", ")),
                ),
            };
            entries.push((rank, Entry { note, ..brief(gone) }));
            if count > 0 {
                breakages.push(Breakage { gone, users: self.users_at(&places)? });
            }
        }
        entries.sort_by_key(|(rank, _)| *rank);
        Ok((entries.into_iter().map(|(_, entry)| entry).collect(), breakages))
    }

    /// The imports that name its old module, in files where that name now leads nowhere.
    fn loose_imports(&self, gone: &Symbol, mentions: &Mentions) -> Result<Vec<Place>> {
        let (module, mut loose) = (module_name(&gone.file.path), Vec::new());
        for (place, _) in mentions.imports.iter().filter(|(_, line)| line.contains(module)) {
            let mut leads_on = false;
            for edge in self.graph.edges_of(&place.file)? {
                let Some(target) = edge.target else { continue };
                let is_in_module = |path: &str| path.split(['/', '.']).any(|part| part == module);
                leads_on |= match gone.id.is_top_level() {
                    // A file in a folder of that name does not stand in for it, unless the folder is what is imported.
                    true => self.graph.file(target.file())?.is_some_and(|file| {
                        module_name(&file.path) == module || (file.language == "go" && is_in_module(&file.path))
                    }),
                    false => edge.name == gone.name,
                };
            }
            loose.extend((!leads_on).then(|| place.clone()));
        }
        Ok(loose)
    }

    fn users_at(&self, places: &[Place]) -> Result<Vec<(Symbol, u32)>> {
        let mut users = Vec::<(Symbol, u32)>::new();
        for in_file in places.chunk_by(|one, other| one.file.path == other.file.path) {
            let (file, first) = (&in_file[0].file, users.len());
            let symbols = self.graph.symbols_of(file)?;
            for place in in_file {
                let user = around(&symbols, place.line).cloned().unwrap_or_else(|| Symbol::top_level(file));
                if users[first..].iter().all(|(known, _)| known.id != user.id) {
                    users.push((user, place.line));
                }
            }
        }
        users.sort_by_key(|(user, _)| user.id.is_top_level());
        Ok(users)
    }
}

fn written_name(symbol: &Symbol) -> &str {
    if symbol.id.is_top_level() { module_name(&symbol.file.path) } else { &symbol.name }
}

/// The last part of what an import of this file says.
fn module_name(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let folder = folder_of(path).rsplit('/').next().filter(|folder| !folder.is_empty());
    folder.filter(|_| FOLDER_STEMS.contains(&stem)).unwrap_or(stem)
}
