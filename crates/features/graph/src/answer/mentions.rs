//! Where names are written in source files and scripts. This covers strings, macros and whatever else gives no edge.

use std::rc::Rc;

use hilt_index::{Error, File, Result};
use hilt_sys::{disk::OpenFolder, text};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Inquiry;
use crate::scripts;

const MAX_PLACES: usize = 100;
const MAX_SEARCHED_BYTES: u64 = 64 << 20;
const MAX_IMPORT_BYTES: usize = 500;
const IMPORT_WORDS: [&str; 10] =
    ["import", "from", "use", "using", "mod", "include", "include_once", "require", "require_once", "require_relative"];
const COMMENT_STARTS: [&str; 5] = ["//", "/*", "*", "# ", "--"];

pub(super) struct Search<'n> {
    /// By name.
    pub(super) mentions: FxHashMap<&'n str, Mentions>,
    /// How many files are hidden or cannot be read. What is in a hidden one must not show, not even as an absence.
    pub(super) missed: usize,
}

#[derive(Default)]
pub(super) struct Mentions {
    pub(super) count: usize,
    /// The first ones.
    pub(super) places: Vec<Place>,
    /// Those that look like imports, each with its line's text.
    pub(super) imports: Vec<(Place, String)>,
}

#[derive(Clone)]
pub(super) struct Place {
    pub(super) file: Rc<File>,
    pub(super) line: u32,
}

impl Inquiry<'_> {
    /// It reads every file, those that the index leaves unparsed too.
    pub(super) fn mentions<'n>(&self, names: impl Iterator<Item = &'n str>) -> Result<Search<'n>> {
        let mut mentions: FxHashMap<_, _> = names.map(|name| (name, Mentions::default())).collect();
        mentions.remove("");
        if mentions.is_empty() {
            return Ok(Search { mentions, missed: 0 });
        }
        let odd: Vec<&str> = mentions.keys().copied().filter(|name| !name.chars().all(is_plain)).collect();
        let root = OpenFolder::new(self.graph.root)
            .map_err(|error| Error::Refused(format!("Cannot read {}: {error}.", self.graph.root)))?;
        let (mut files, mut missed) = (self.graph.files("")?, self.graph.count_hidden()?);
        let indexed: FxHashSet<&str> = files.iter().map(|file| file.path.as_str()).collect();
        let (hidden, mut scripts): (Vec<_>, Vec<_>) =
            scripts::find(self.graph, &root)?.into_iter().partition(|path| self.graph.hides(path));
        scripts.retain(|path| !indexed.contains(path.as_str()));
        missed += hidden.len();
        files.extend(scripts.into_iter().map(|path| Rc::new(File::absent(path))));
        for file in files {
            self.graph.control.check()?;
            let whole = || root.open(file.path.as_ref()).and_then(|it| text::read_from(it, MAX_SEARCHED_BYTES)).ok();
            let Some(text) = self.graph.text(&file).or_else(whole) else {
                missed += 1;
                continue;
            };
            let odd: Vec<&str> = odd.iter().copied().filter(|name| text.contains(name)).collect();
            for (written, line) in text.lines().zip(1..) {
                for word in words(written).chain(odd.iter().flat_map(|name| written.matches(name))) {
                    if let Some(found) = mentions.get_mut(word) {
                        found.add(Place { file: Rc::clone(&file), line }, written);
                    }
                }
            }
        }
        Ok(Search { mentions, missed })
    }
}

impl Mentions {
    fn add(&mut self, place: Place, written: &str) {
        self.count += 1;
        if is_import(written) {
            self.imports.push((place.clone(), written.to_owned()));
        }
        if self.places.len() < MAX_PLACES {
            self.places.push(place);
        }
    }
}

fn is_import(line: &str) -> bool {
    line.len() <= MAX_IMPORT_BYTES
        && !COMMENT_STARTS.iter().any(|start| line.trim_start().starts_with(start))
        && words(line).any(|word| IMPORT_WORDS.contains(&word))
        // In a sentence, such a word is neither the first nor just before a quoted path.
        && (words(line).find(|word| !["pub", "crate", "super"].contains(word)).is_some_and(|it| IMPORT_WORDS.contains(&it))
            || IMPORT_WORDS.iter().flat_map(|word| line.split(word).skip(1)).any(starts_with_path))
}

fn starts_with_path(rest: &str) -> bool {
    rest.trim_start_matches([' ', '(']).starts_with(['"', '\''])
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter| !is_plain(letter)).filter(|word| !word.is_empty())
}

fn is_plain(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}
