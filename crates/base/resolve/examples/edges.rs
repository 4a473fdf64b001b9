//! Prints the edges of a folder, and how long they took on one thread: for work on a language's queries.
//!
//! Usage: edges FOLDER [symbols]

#![allow(clippy::print_stdout, clippy::print_stderr)]

use std::{env, fs, path::PathBuf, time::Instant};

use hilt_resolve::{InMemory, Target, Unit, resolve};

fn main() {
    let root = PathBuf::from(env::args().nth(1).unwrap_or_else(|| ".".to_owned()));
    let read = |entry: ignore::DirEntry| {
        let path = entry.path().strip_prefix(&root).ok()?.to_str().filter(|path| Unit::is_wanted(path))?.to_owned();
        Some((path, fs::read_to_string(entry.path()).ok()?))
    };
    let files: Vec<(String, String)> = ignore::Walk::new(&root).flatten().filter_map(read).collect();
    let start = Instant::now();
    let project: InMemory = files.iter().map(|(path, text)| Unit::new(path, text)).collect();
    let extraction = start.elapsed();
    let resolved: Vec<_> = (0..files.len() as u32).map(|file| resolve(&project, file)).collect();
    eprintln!("{} files: extracted in {extraction:?}, resolved in {:?}", files.len(), start.elapsed() - extraction);
    for (unit, resolved) in project.units.iter().zip(resolved) {
        if env::args().nth(2).is_some() {
            unit.facts.declarations().for_each(|it| println!("{}\t{it:?}", unit.path));
            continue;
        }
        for edge in resolved.edges {
            let (name, target) = match &edge.target {
                Target::Symbol { file, name, .. } => (name, project.units[*file as usize].path.as_str()),
                Target::Unresolved { name } => (name, "?"),
            };
            println!("{:?}\t{}\t{}\t{name}\t{target}", edge.relation, unit.path, edge.line);
        }
    }
}
