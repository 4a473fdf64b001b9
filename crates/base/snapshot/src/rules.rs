//! Which files a scan leaves out by name. Whatever git tracks is exempt from all but the rules for bulky files.
//!
//! Scans keep the verdicts, so patterns are compiled and the index is read only for a new name.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use hilt_sys::{
    AbsPath,
    disk::{self, Kind},
    git::{self, Repository},
};
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::{Id, Reason};

const MAX_RULE_BYTES: u64 = 1 << 20;
const REPOSITORIES: &str = ".git .hg .svn .jj";
/// Only names that nobody gives to a folder of their own work. `build` and `dist` are left to the ignore files.
const GENERATED: &str = "node_modules bower_components __pycache__ .venv .tox .nox .mypy_cache .pytest_cache \
                         .ruff_cache .gradle .next .nuxt .svelte-kit .turbo .parcel-cache .cache .terraform \
                         .dart_tool .zig-cache .stack-work DerivedData";
/// Cargo's `target` and other caches hold the first, and Python's virtual environments the second.
const MARKS_OF_GENERATED: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];
const BULKY: &str = "mp4 m4v mov mkv avi webm wmv mpg mpeg mp3 m4a wav flac aac ogg opus aiff zip tar tgz gz bz2 xz zst \
                     7z rar iso img dmg vmdk vdi qcow2 vhd vhdx safetensors gguf ggml ckpt onnx pt h5 tflite";

/// Those in force in one folder.
#[derive(Clone, Default)]
pub struct Rules {
    /// Changes whenever a verdict might.
    pub fingerprint: Id,
    /// From the top down.
    ignored: Vec<Arc<Patterns>>,
    in_lfs: Vec<Arc<Patterns>>,
    index: Option<Arc<Index>>,
    /// The whole folder is left out, but for what git tracks.
    excluded: Option<Reason>,
}

pub enum Verdict {
    Covered,
    /// A folder, of which only what git tracks is covered.
    Partly(Reason),
    LeftOut(Reason),
}

struct Patterns {
    folder: PathBuf,
    text: String,
    compiled: OnceLock<Gitignore>,
}

struct Index {
    repository: Repository,
    /// Sorted. `None` if it cannot be read.
    paths: OnceLock<Option<Vec<PathBuf>>>,
}

impl Rules {
    /// What a folder inherits from the repository around it.
    pub fn above(root: &AbsPath) -> Self {
        let mut rules = Self::default();
        let Some(repository) = Repository::containing(root) else { return rules };
        let line: Vec<AbsPath> = root.self_and_above().take_while(|up| up.starts_with(&repository.root)).collect();
        for pair in line.windows(2).rev() {
            let (inner, outer) = (&pair[0], &pair[1]);
            rules = rules.inside(outer, None, |name| outer.join(name).exists());
            // The folder is no part of that repository: a home folder's `.gitignore` is often just `*`.
            if last_match(&rules.ignored, inner, Kind::Folder) {
                return Self::default();
            }
        }
        rules
    }

    /// Whether [`inside`](Self::inside) may ask for this name.
    pub fn depend_on(name: &str) -> bool {
        matches!(name, ".git" | ".gitignore" | ".gitattributes") || MARKS_OF_GENERATED.contains(&name)
    }

    /// The rules for the entries of a folder. `holds` says whether it has an entry of this name.
    pub fn inside(&self, folder: &Path, excluded: Option<Reason>, holds: impl Fn(&str) -> bool) -> Self {
        let top = holds(".git").then(|| AbsPath::new(folder)).flatten();
        let mut rules = top.map_or_else(|| self.clone(), |root| Self::of_repository(Repository { root }));
        rules.excluded = excluded.or_else(|| MARKS_OF_GENERATED.into_iter().any(&holds).then_some(Reason::Generated));
        if let Some(reason) = rules.excluded {
            rules.mix_in(&[reason as u8]);
        }
        if holds(".gitignore") {
            let patterns = rules.patterns(folder, read(&folder.join(".gitignore")));
            rules.ignored.extend(patterns);
        }
        if holds(".gitattributes") {
            let attributes = read(&folder.join(".gitattributes"));
            let lines = attributes.lines().filter(|line| line.split_whitespace().any(|word| word == "filter=lfs"));
            let text = lines.filter_map(|line| line.split_whitespace().next()).collect::<Vec<_>>().join("\n");
            let patterns = rules.patterns(folder, text);
            rules.in_lfs.extend(patterns);
        }
        rules
    }

    pub fn judge(&self, path: &Path, kind: Kind) -> Verdict {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if listed(REPOSITORIES, &name) {
            return Verdict::LeftOut(Reason::Repository);
        }
        let is_generated = || kind == Kind::Folder && listed(GENERATED, &name);
        let excluded = (self.excluded)
            .or_else(|| is_generated().then_some(Reason::Generated))
            .or_else(|| last_match(&self.ignored, path, kind).then_some(Reason::Ignored));
        let is_bulky = || name.rsplit_once('.').is_some_and(|(_, extension)| listed(BULKY, extension));
        match (excluded, kind) {
            (Some(reason), _) if !self.index.as_ref().is_some_and(|index| index.tracks(path)) => {
                Verdict::LeftOut(reason)
            }
            (Some(reason), Kind::Folder) => Verdict::Partly(reason),
            (_, Kind::File) if is_bulky() => Verdict::LeftOut(Reason::Bulky),
            (_, Kind::File) if last_match(&self.in_lfs, path, kind) => Verdict::LeftOut(Reason::InLfs),
            _ => Verdict::Covered,
        }
    }

    /// As in git, nothing from above it counts.
    fn of_repository(repository: Repository) -> Self {
        let (mut rules, git_dir) = (Self::default(), repository.git_dir());
        let stamp = disk::stamp(&git_dir.join("index")).ok();
        rules.mix_in(format!("{stamp:?}").as_bytes());
        let exclusions = read(&repository.common_dir().unwrap_or(git_dir).join("info/exclude"));
        let patterns = rules.patterns(&repository.root, exclusions);
        rules.ignored.extend(patterns);
        Self { index: Some(Arc::new(Index { repository, paths: OnceLock::new() })), ..rules }
    }

    fn patterns(&mut self, folder: &Path, text: String) -> Option<Arc<Patterns>> {
        self.mix_in(text.as_bytes());
        let has_any = text.lines().any(|line| !line.is_empty() && !line.starts_with('#'));
        has_any.then(|| Arc::new(Patterns { folder: folder.to_owned(), text, compiled: OnceLock::new() }))
    }

    fn mix_in(&mut self, bytes: &[u8]) {
        self.fingerprint = Id::of(&[&self.fingerprint.0, bytes].concat());
    }
}

impl Patterns {
    fn compiled(&self) -> &Gitignore {
        self.compiled.get_or_init(|| {
            let mut builder = GitignoreBuilder::new(&self.folder);
            // Git passes over a malformed line too.
            self.text.lines().for_each(|line| drop(builder.add_line(None, line)));
            builder.build().unwrap_or_else(|_| Gitignore::empty())
        })
    }
}

impl Index {
    /// The file, or anything in the folder.
    fn tracks(&self, path: &Path) -> bool {
        let paths = self.paths.get_or_init(|| {
            let mut paths: Vec<PathBuf> = self.repository.tracked()?.into_iter().map(|file| file.path.into()).collect();
            paths.sort();
            Some(paths)
        });
        let (Some(paths), Ok(path)) = (paths, path.strip_prefix(&self.repository.root)) else { return false };
        paths.get(paths.partition_point(|tracked| tracked < path)).is_some_and(|tracked| tracked.starts_with(path))
    }
}

fn last_match(layers: &[Arc<Patterns>], path: &Path, kind: Kind) -> bool {
    let mut matches = layers.iter().rev().map(|layer| layer.compiled().matched(path, kind == Kind::Folder));
    matches.find(|found| !found.is_none()).is_some_and(|found| found.is_ignore())
}

fn listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|entry| entry.eq_ignore_ascii_case(word))
}

fn read(file: &Path) -> String {
    let bytes = git::bytes(file, MAX_RULE_BYTES).unwrap_or_default();
    String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned()
}
