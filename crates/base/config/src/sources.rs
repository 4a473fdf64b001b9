//! Where hilt and other agents keep what a user writes for them. Others' files are read in place, and never written.

use std::cell::LazyCell;

use hilt_sys::{AbsPath, Dirs, Env, git::Repository};

use self::Content::{Appendix, Commands, Hooks, Instructions, Prompts, Settings, Skills};
use crate::programs::Accepted;
use crate::vacancies;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// A JSON file.
    Settings,
    /// A JSON file.
    Hooks,
    /// A folder of folders, each with a `SKILL.md`.
    Skills,
    /// A folder of Markdown files.
    Commands,
    /// A folder of Markdown files.
    Prompts,
    /// A Markdown file in an agent's own folder. See also [`Sources::instruction_files`].
    Instructions,
    /// A Markdown file to add to the system prompt.
    Appendix,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agent {
    Hilt,
    Damocles,
    Claude,
    Dirge,
    Opencode,
    Pi,
    /// `.agents`, which several agents share.
    Shared,
    Codex,
}

struct Source {
    agent: Agent,
    /// A lower tier wins. Within a tier, the project wins over the user.
    tier: u8,
    /// Its folder in a project.
    folder: &'static str,
    user_folders: &'static [UserFolder],
    contents: &'static [(Content, &'static str)],
}

enum UserFolder {
    Home(&'static str),
    Config(&'static str),
    Variable(&'static str),
}

#[rustfmt::skip]
const SOURCES: [Source; 8] = {
    use UserFolder::{Config, Home, Variable};
    [
        Source { agent: Agent::Hilt, tier: 0, folder: ".hilt", user_folders: &[Config("hilt")], contents: &[
            (Settings, "config.local.json"), (Settings, "config.json"), (Skills, "skills"), (Commands, "commands"),
            (Prompts, "prompts"), (Instructions, "AGENTS.md"), (Instructions, "CLAUDE.md"), (Appendix, "APPEND_SYSTEM.md"),
            (Hooks, "hooks.json"),
        ] },
        Source { agent: Agent::Damocles, tier: 1, folder: ".damocles", user_folders: &[Home(".damocles")], contents: &[
            (Settings, "settings.local.json"), (Settings, "settings.json"), (Skills, "skills"), (Commands, "commands"),
            (Instructions, "AGENTS.md"), (Instructions, "CLAUDE.md"), (Hooks, "hooks.json"),
        ] },
        Source { agent: Agent::Claude, tier: 2, folder: ".claude", user_folders: &[Variable("CLAUDE_CONFIG_DIR"), Home(".claude")], contents: &[
            (Settings, "settings.local.json"), (Settings, "settings.json"), (Skills, "skills"), (Commands, "commands"),
            (Instructions, "CLAUDE.md"),
        ] },
        Source { agent: Agent::Dirge, tier: 2, folder: ".dirge", user_folders: &[Variable("DIRGE_CONFIG_DIR"), Config("dirge"), Home(".dirge")], contents: &[
            (Settings, "config.json"), (Skills, "skills"), (Prompts, "prompts"), (Instructions, "agent/AGENTS.md"),
        ] },
        Source { agent: Agent::Opencode, tier: 2, folder: ".opencode", user_folders: &[Config("opencode"), Home(".opencode")], contents: &[
            (Skills, "skills"), (Skills, "skill"), (Commands, "commands"), (Commands, "command"), (Instructions, "AGENTS.md"),
        ] },
        Source { agent: Agent::Pi, tier: 2, folder: ".pi", user_folders: &[Home(".pi/agent")], contents: &[
            (Skills, "skills"), (Commands, "prompts"), (Instructions, "AGENTS.md"), (Appendix, "APPEND_SYSTEM.md"),
        ] },
        Source { agent: Agent::Shared, tier: 2, folder: ".agents", user_folders: &[Home(".agents")], contents: &[
            (Skills, "skills"),
        ] },
        Source { agent: Agent::Codex, tier: 3, folder: ".codex", user_folders: &[Variable("CODEX_HOME"), Home(".codex")], contents: &[
            (Skills, "skills"), (Commands, "prompts"), (Instructions, "AGENTS.md"),
        ] },
    ]
};

pub const INSTRUCTION_FILES: [&str; 3] = ["AGENTS.md", "CLAUDE.md", "CLAUDE.local.md"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Project,
    User,
}

/// A file or folder that exists.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub path: AbsPath,
    pub agent: Agent,
    pub scope: Scope,
    /// In a project, the folder that holds the agent's folder. For the user, the agent's folder itself.
    pub base: AbsPath,
}

/// The places that bear on one working folder. Each question looks at the disk anew.
#[derive(Clone, Debug)]
pub struct Sources {
    /// The repository's top, or outside a repository the working folder. This is what the user trusts or does not.
    pub root: AbsPath,
    pub is_trusted: bool,
    /// Which of the programs that a trusted project configures may run.
    pub accepted: Accepted,
    folder: AbsPath,
    data: AbsPath,
    /// Every agent's folders, whether they exist or not, in order of precedence.
    homes: Vec<Home>,
}

#[derive(Clone, Debug)]
struct Home {
    source: usize,
    scope: Scope,
    folder: AbsPath,
    base: AbsPath,
}

impl Sources {
    /// As for a project that is not trusted.
    pub fn new(folder: &AbsPath, dirs: &Dirs, env: &Env) -> Self {
        // Someone who keeps their dotfiles in git does not mean every download to be part of that project.
        let repository = Repository::containing(folder).filter(|repository| !dirs.home.starts_with(&repository.root));
        let root = repository.map_or_else(|| folder.clone(), |repository| repository.root);
        let mut homes = Vec::new();
        for (index, source) in SOURCES.iter().enumerate() {
            let of_user = source.user_folders.iter().filter_map(|place| match place {
                UserFolder::Home(name) => Some(dirs.home.join(name)),
                UserFolder::Config(name) => Some(dirs.config.parent()?.join(name)),
                UserFolder::Variable(name) => env.get(name).and_then(AbsPath::new),
            });
            let mut of_user: Vec<AbsPath> = of_user.collect();
            of_user.dedup();
            for base in folder.self_and_above().take_while(|ancestor| ancestor.starts_with(&root)) {
                let folder = base.join(source.folder);
                if !of_user.contains(&folder) {
                    homes.push(Home { source: index, scope: Scope::Project, folder, base });
                }
            }
            let home = |folder: AbsPath| Home { source: index, scope: Scope::User, base: folder.clone(), folder };
            homes.extend(of_user.into_iter().map(home));
        }
        homes.sort_by_key(|home| (SOURCES[home.source].tier, home.scope));
        Self {
            root,
            is_trusted: false,
            accepted: Accepted::NONE,
            folder: folder.clone(),
            data: dirs.data.clone(),
            homes,
        }
    }

    /// What may be used, strongest first.
    pub fn find(&self, content: Content) -> Vec<Location> {
        self.find_with_doubtful(content).0
    }

    /// The same, and beside it what a sandboxed command may have planted: see [`vacancies`].
    pub fn find_with_doubtful(&self, content: Content) -> (Vec<Location>, Vec<Location>) {
        let vacant = LazyCell::new(|| vacancies::paths(&self.data));
        // The agent's folder may have been planted as a link, so each step of the way counts where it lies.
        let is_doubtful = |path: &AbsPath| {
            let steps = path.self_and_above().filter_map(|step| Some(step.parent()?.real().join(step.file_name()?)));
            steps.chain([path.real()]).any(|step| vacant.iter().any(|vacant| step.starts_with(vacant)))
        };
        let found = self.existing(|scope, kind| kind == content && (self.is_trusted || scope == Scope::User));
        found.into_iter().partition(|location| vacant.is_empty() || !is_doubtful(&location.path))
    }

    /// What [`find`](Self::find) would add if the project were trusted.
    pub fn withheld(&self, content: Content) -> Vec<Location> {
        self.existing(|scope, kind| kind == content && !self.is_trusted && scope == Scope::Project)
    }

    /// `AGENTS.md` and its like in the working folder and above it, outermost first. None in an untrusted project.
    pub fn instruction_files(&self) -> Vec<AbsPath> {
        if self.is_trusted { self.loose_files() } else { Vec::new() }
    }

    /// All that trust decides about.
    pub fn project_files(&self) -> Vec<AbsPath> {
        let in_folders = self.existing(|scope, _| scope == Scope::Project).into_iter().map(|location| location.path);
        self.loose_files().into_iter().chain(in_folders).collect()
    }

    /// Every agent's folder in the project and for the user, whether it exists or not.
    pub fn agent_folders(&self) -> impl Iterator<Item = &AbsPath> {
        self.homes.iter().map(|home| &home.folder)
    }

    /// Where one agent keeps the user's own files, strongest first, whether the folders exist or not.
    pub fn user_folders(&self, agent: Agent) -> impl Iterator<Item = &AbsPath> {
        let is_wanted = move |home: &&Home| home.scope == Scope::User && SOURCES[home.source].agent == agent;
        self.homes.iter().filter(is_wanted).map(|home| &home.folder)
    }

    /// What an agent's folder is called in a project.
    pub fn agent_folder_names() -> impl Iterator<Item = &'static str> {
        SOURCES.iter().map(|source| source.folder)
    }

    fn loose_files(&self) -> Vec<AbsPath> {
        let mut folders: Vec<AbsPath> = self.folder.self_and_above().collect();
        folders.reverse();
        let candidates = folders.into_iter().flat_map(|folder| INSTRUCTION_FILES.map(|name| folder.join(name)));
        candidates.filter(|path| path.is_file()).collect()
    }

    pub(crate) fn existing(&self, wanted: impl Fn(Scope, Content) -> bool) -> Vec<Location> {
        let mut found = Vec::new();
        for home in &self.homes {
            let Source { agent, contents, .. } = SOURCES[home.source];
            let mut names = contents.iter().filter(|(content, _)| wanted(home.scope, *content)).peekable();
            // Most of these folders are missing, and then one look is enough.
            if names.peek().is_some() && home.folder.is_dir() {
                // A broken link counts, so that its reader reports it and no deny rule is lost unnoticed.
                let paths =
                    names.map(|(_, name)| home.folder.join(name)).filter(|path| path.symlink_metadata().is_ok());
                found.extend(paths.map(|path| Location { path, agent, scope: home.scope, base: home.base.clone() }));
            }
        }
        found
    }
}
