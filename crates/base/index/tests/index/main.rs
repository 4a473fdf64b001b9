//! The index against real folders.

#![expect(clippy::unwrap_used, reason = "tests")]

mod property;
mod scanning;
mod storage;

use std::fs;

use hilt_index::{Changes, Control, Exclusions, Graph, Index, Result};
use hilt_sys::AbsPath;
use tempfile::TempDir;

struct Site {
    root: AbsPath,
    _temporary: TempDir,
}

impl Site {
    fn new(files: &[(&str, &str)]) -> Self {
        let temporary = TempDir::new().unwrap();
        let site = Self { root: AbsPath::new(temporary.path()).unwrap().real().join("work"), _temporary: temporary };
        fs::create_dir(&site.root).unwrap();
        files.iter().for_each(|(path, text)| site.write(path, text));
        site
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.root.join(path).parent().unwrap()).unwrap();
        fs::write(self.root.join(path), bytes).unwrap();
    }

    /// Those of one name share their store, as processes do.
    fn index(&self, store: &str) -> Index {
        Index::new(&self.root, self.root.join("..").join(store), Exclusions::new(&[]).unwrap())
    }

    fn database(&self, store: &str) -> AbsPath {
        self.root.join("..").join(store).join(self.root.label()).join("index.sqlite")
    }
}

fn paths(index: &mut Index) -> Vec<String> {
    let described = |file: &hilt_index::File| match &file.left_out {
        Some(why) => format!("{} ({why})", file.path),
        None => file.path.clone(),
    };
    index.read(Control::NONE, None, |graph| Ok(graph.files("")?.iter().map(|file| described(file)).collect())).unwrap()
}

fn changes(index: &mut Index) -> Changes {
    index.read(Control::NONE, None, |graph| Ok(graph.changes)).unwrap()
}

/// All of the graph, with nothing that depends on how its files are numbered.
fn dump(index: &mut Index) -> Vec<String> {
    index.read(Control::NONE, None, rows).unwrap()
}

fn rows(graph: &Graph<'_>) -> Result<Vec<String>> {
    let name = |id| graph.symbol(id).map(|found| found.map(|it| format!("{}:{}", it.file.path, it.qualified())));
    let mut rows = Vec::new();
    for file in graph.files("")? {
        rows.push(format!("{} {} {} {:?}", file.path, file.language, file.lines, file.left_out));
        for it in graph.symbols_of(&file)? {
            rows.push(format!("{:?} {:?} {:?} {}", name(it.id)?, it.kind.as_str(), it.lines, it.signature));
        }
        for it in graph.edges_of(&file)? {
            let (source, target) = (name(it.source)?, it.target.map(name).transpose()?);
            rows.push(format!("{source:?}:{} {:?} {} {target:?} {}", it.line, it.relation, it.name, it.is_inferred));
        }
        // Edges to a file that is gone would otherwise pass unseen.
        rows.push(format!("{} edges in", graph.edges_into(&file)?.len()));
    }
    let (hits, total) = graph.hits(&["a".to_owned()], |_| true)?;
    rows.push(format!("{} of {total} names", hits.len()));
    Ok(rows)
}
