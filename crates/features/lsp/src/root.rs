//! The folder that a file's server works in. It is never above the project, which is all that the user has trusted.

use hilt_ext::{Workspace, config::trust};
use hilt_sys::{AbsPath, text};

const MAX_MANIFEST_BYTES: u64 = 1 << 20;

/// Unless it says otherwise, a rule that finds no marker gives the project.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rule {
    /// The nearest folder with any marker.
    Nearest,
    /// The same, and no server without one.
    Marked,
    /// The nearest folder with the first marker, or else with the second, and so on.
    Ranked,
    /// The nearest Cargo workspace, or else as `Marked`.
    Cargo,
    /// As `Nearest`, and no server where Deno's settings are at least as near.
    UnlessDeno,
    /// The file's own folder.
    Parent,
}

/// Blocking. The project that a real path lies in. A repository inside the session's project counts only if the user has
/// trusted that too, since the model may have cloned it.
pub(crate) fn project_of(file: &AbsPath, workspace: &Workspace) -> Option<AbsPath> {
    let project = workspace.sources.root.real();
    let mut inside = file.self_and_above().take_while(|folder| folder.starts_with(&project) && *folder != project);
    match inside.find(|folder| folder.join(".git").exists()) {
        Some(inner) => (trust::decision(&workspace.dirs, &inner) == Some(trust::Decision::Trusted)).then_some(inner),
        None => Some(project),
    }
}

/// Blocking. Both paths are real.
pub(crate) fn find(rule: Rule, markers: &[String], file: &AbsPath, project: &AbsPath) -> Option<AbsPath> {
    let folders: Vec<_> = file.self_and_above().skip(1).take_while(|folder| folder.starts_with(project)).collect();
    let top = folders.last()?;
    let is_marked = |folder: &&AbsPath| markers.iter().any(|marker| folder.join(marker).exists());
    let is_deno = |folder: &&AbsPath| folder.join("deno.json").exists() || folder.join("deno.jsonc").exists();
    let root = match rule {
        Rule::Nearest => folders.iter().find(is_marked).or(Some(top)),
        Rule::Marked => folders.iter().find(is_marked),
        Rule::Ranked => {
            markers.iter().find_map(|marker| folders.iter().find(|folder| folder.join(marker).exists())).or(Some(top))
        }
        Rule::Cargo => folders.iter().find(is_cargo_workspace).or_else(|| folders.iter().find(is_marked)),
        Rule::UnlessDeno => {
            let nearest = folders.iter().find(|folder| is_marked(folder) || is_deno(folder));
            nearest.or(Some(top)).filter(|folder| !is_deno(folder))
        }
        Rule::Parent => folders.first(),
    };
    root.cloned()
}

fn is_cargo_workspace(folder: &&AbsPath) -> bool {
    let manifest = text::read(&folder.join("Cargo.toml"), MAX_MANIFEST_BYTES).unwrap_or_default();
    manifest.lines().map(str::trim_start).any(|line| line.starts_with("[workspace]") || line.starts_with("[workspace."))
}
