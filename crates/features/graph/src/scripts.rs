//! Finds the scripts that only their `#!` line gives away. The index goes by names, so it does not have them.

use std::{fs, io::Read};

use hilt_index::{Graph, Result};
use hilt_snapshot::rules::{Rules, Verdict};
use hilt_sys::{
    disk::{Kind, OpenFolder},
    git::Repository,
    text::is_obeyed,
};

/// The paths from the root, sorted, with those that are hidden. No link is followed, and no ignored folder is entered.
pub(crate) fn find(graph: &Graph<'_>, root: &OpenFolder) -> Result<Vec<String>> {
    let (mut scripts, mut folders) = (Vec::new(), vec![(String::new(), None, Rules::above(graph.root))]);
    while let Some((prefix, excluded, above)) = folders.pop() {
        graph.control.check()?;
        let folder = graph.root.join(&prefix);
        let is_linked_worktree = Repository { root: folder.clone() }.common_dir().is_some();
        if is_linked_worktree && !prefix.is_empty() {
            continue;
        }
        let holds = |name: &str| (!prefix.is_empty() || name.starts_with(".git")) && folder.join(name).exists();
        let rules = above.inside(&folder, excluded, holds);
        for entry in fs::read_dir(&folder).into_iter().flatten().map_while(|entry| entry.ok()) {
            let (Ok(name), Ok(kind)) = (entry.file_name().into_string(), entry.file_type()) else { continue };
            let kind = match kind {
                _ if name.contains(is_obeyed) => continue,
                kind if kind.is_dir() => Kind::Folder,
                kind if kind.is_file() && entry.path().extension().is_none() => Kind::File,
                _ => continue,
            };
            let path = format!("{prefix}{name}");
            match (rules.judge(&entry.path(), kind), kind) {
                (Verdict::LeftOut(_), _) => {}
                (Verdict::Partly(reason), _) => folders.push((path + "/", Some(reason), rules.clone())),
                (Verdict::Covered, Kind::Folder) => folders.push((path + "/", None, rules.clone())),
                (Verdict::Covered, _) => scripts.extend(is_script(root, &path).then_some(path)),
            }
        }
    }
    scripts.sort_unstable();
    Ok(scripts)
}

fn is_script(root: &OpenFolder, path: &str) -> bool {
    let mut start = [0; 2];
    root.open(path.as_ref()).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *b"#!"
}
