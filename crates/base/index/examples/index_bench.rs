//! Times the index on copies of a folder: a full build, a changed file, and queries with their check for changes.
//!
//! `cargo run --release -p hilt-index --example index_bench FOLDER [COPIES]`
//!
//! The caches are warm. A new `Index` stands for `hilt graph`, and a watching one for a session.

#![expect(clippy::print_stdout, clippy::unwrap_used, reason = "a benchmark")]

use std::{
    fs,
    io::Write,
    process::Command,
    thread,
    time::{Duration, Instant},
};

use hilt_index::{Control, Exclusions, Graph, Index, Result};
use hilt_sys::AbsPath;

fn main() {
    let site = tempfile::tempdir().unwrap();
    let site = AbsPath::new(site.path()).unwrap().real();
    let (root, folder) = (site.join("work"), std::env::args().nth(1).unwrap());
    fs::create_dir(&root).unwrap();
    for copy in 0..std::env::args().nth(2).map_or(1, |copies| copies.parse().unwrap()) {
        assert!(
            Command::new("cp")
                .arg("-a")
                .arg(&folder)
                .arg(&*root.join(format!("copy{copy}")))
                .status()
                .unwrap()
                .success()
        );
    }
    let open = || Index::new(&root, site.join("store"), Exclusions::new(&[]).unwrap());
    time("full build", 3, || open().discard(Control::NONE).unwrap(), || read(&mut open(), |_| Ok(())));
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or("unknown").trim();
    println!("peak memory {peak}, index {} kB", open().bytes().unwrap() >> 10);

    let (path, name) = read(&mut open(), typical);
    println!("the file is {path}, and the symbol {name}");
    let callers = |graph: &Graph<'_>| {
        let edges = graph.named(&name)?.into_iter().flat_map(|symbol| graph.edges_to(symbol.id).unwrap());
        Ok(edges.filter_map(|edge| graph.symbol(edge.source).unwrap()).count())
    };
    let search = |graph: &Graph<'_>| Ok(graph.hits(&["get", "user"].map(str::to_owned), |_| true)?.0.len());
    let edit = || {
        fs::OpenOptions::new().append(true).open(root.join(&path)).unwrap().write_all(b"\n").unwrap();
        settle();
    };
    time("new: callers", 21, || (), || read(&mut open(), callers));
    time("new: one changed file", 11, edit, || read(&mut open(), callers));
    let mut session = open();
    session.watch();
    time("watching: the first query", 1, || (), || read(&mut session, callers));
    time("watching: callers", 21, || (), || read(&mut session, callers));
    time("watching: search", 21, || (), || read(&mut session, search));
    time("watching: one changed file", 11, edit, || read(&mut session, callers));
}

fn read<T>(index: &mut Index, work: impl Fn(&Graph<'_>) -> Result<T>) -> T {
    index.read(Control::NONE, None, work).unwrap()
}

/// A file that is longer than nine in ten, and its most used symbol.
fn typical(graph: &Graph<'_>) -> Result<(String, String)> {
    let mut files = graph.files("")?;
    files.sort_by_key(|file| file.lines);
    let file = &files[files.len() * 9 / 10];
    let symbol = graph.symbols_of(file)?.into_iter().max_by_key(|symbol| graph.popularity(symbol.id).unwrap());
    Ok((file.path.clone(), symbol.unwrap().name))
}

/// Lets the stamps grow old enough to be trusted.
fn settle() {
    thread::sleep(Duration::from_millis(60));
}

fn time<T>(name: &str, rounds: usize, prepare: impl Fn(), mut work: impl FnMut() -> T) {
    let round = |_| {
        prepare();
        let started = Instant::now();
        std::hint::black_box(work());
        started.elapsed()
    };
    settle();
    let mut times: Vec<Duration> = (0..rounds).map(round).collect();
    times.sort();
    println!("{name:<28} {:>8.1?}", times[rounds / 2]);
}
