//! The sandbox for one command. Its policy is built as the command starts, since an earlier one may have changed the disk.

use std::{io, sync::Arc};

use async_trait::async_trait;
use hilt_ext::{
    Repair,
    protocol::{Attendance, Mode, method::permissions::Ruling},
    tool_names::Class,
};
use hilt_sandbox::{Network, Policy, Sandbox};
use hilt_sys::{AbsPath, git::Repository};
use tokio::process::Command;

use super::{
    Confiner,
    checkout::Checkout,
    entries,
    git::Git,
    marks::Marks,
    warden::{self, Warden},
};
use crate::{
    claims::{Concern, Locator, Object, Sieve, Zone},
    decide::{Need, Question},
    judge::Call,
    places::{Places, git, in_git_folder},
    rules::Rules,
};

/// A hidden folder cannot be entered, which stops some test runners. So a small one is hidden file by file.
const MAX_HIDDEN_SINGLY: usize = 100;
/// How many entries are looked at for one rule that reaches outside the project.
const MAX_LOOKED_AT: usize = 5000;

#[derive(Clone)]
pub(super) struct Cell {
    pub(super) confiner: Confiner,
    sandbox: Sandbox,
    need: Need,
    tool: String,
    rules: Rules,
    pub(super) places: Arc<Places>,
    pub(super) is_attended: bool,
    /// The real paths of the secrets that it names, and may use if it runs at all.
    revealed: Vec<AbsPath>,
    /// The same for protected paths.
    pub(super) released: Vec<AbsPath>,
    /// The secrets that it would come across. It runs unasked only because they are hidden.
    concealed: Vec<AbsPath>,
    /// The same for denied files, which no approval of a folder around them opens.
    withheld: Vec<AbsPath>,
    runs_git: bool,
}

#[async_trait]
impl hilt_ext::Sandbox for Cell {
    async fn confine(&self, command: Command) -> io::Result<(Command, Repair)> {
        let cell = self.clone();
        let (command, warden) = tokio::task::spawn_blocking(move || {
            let policy = cell.policy()?;
            let surveyed = cell.confiner.lasting.survey.lock().protected();
            let (command, guard) = cell.sandbox.confine(&policy, command)?;
            let warden = Warden::new(cell, guard, &surveyed)?;
            warden.mark(policy)?;
            io::Result::Ok((command, warden))
        })
        .await??;
        let mut wardens = self.confiner.lasting.wardens.lock();
        wardens.retain(|other| other.strong_count() > 0);
        wardens.push(Arc::downgrade(&warden));
        Ok((command, Arc::new(move |span| warden.repair(span))))
    }

    fn limits(&self) -> String {
        format!("It ran in a sandbox: {}.", self.confiner.limits(self.need))
    }
}

impl Cell {
    pub(super) fn new(confiner: Confiner, sandbox: Sandbox, need: Need, question: &Question, call: Call) -> Self {
        // Each secret and protected path has asked, unless nothing asks.
        let is_approved = question.mode != Mode::Yolo;
        let [mut revealed, mut released, mut concealed, mut withheld] = [const { Vec::new() }; 4];
        for finding in question.findings {
            let Some(file) = finding.claim.object.file().filter(|file| file.zone != Zone::Own) else { continue };
            if question.conceals(finding) {
                let list = if finding.deny.is_some() { &mut withheld } else { &mut concealed };
                list.push(file.real.clone());
                continue;
            }
            revealed.extend((file.is_secret() && (is_approved || !finding.is_kept_secret)).then(|| file.real.clone()));
            released.extend((file.is_protected && is_approved).then(|| file.real.clone()));
        }
        let (tool, rules, places) = (call.tool.to_owned(), call.rules.clone(), Arc::clone(call.places));
        Self {
            confiner,
            sandbox,
            need,
            tool,
            rules,
            places,
            is_attended: call.attendance == Attendance::Attended,
            revealed,
            released,
            concealed,
            withheld,
            runs_git: question.lines().flat_map(|line| &line.parts).any(|part| part.runs_git),
        }
    }

    /// As for a command that names no file.
    pub(super) fn unasked(need: Need, confiner: Confiner, sandbox: Sandbox, rules: Rules, places: Arc<Places>) -> Self {
        Self {
            confiner,
            sandbox,
            need,
            tool: "read".to_owned(),
            rules,
            places,
            is_attended: false,
            revealed: Vec::new(),
            released: Vec::new(),
            concealed: Vec::new(),
            withheld: Vec::new(),
            runs_git: false,
        }
    }

    /// Blocking. What the survey finds now.
    pub(super) fn protected_in_project(&self) -> Vec<AbsPath> {
        let mut survey = self.confiner.lasting.survey.lock();
        survey.refresh(self.tops(), &self.sieve());
        survey.protected()
    }

    /// Blocking.
    pub(super) fn checkout(&self) -> Checkout {
        let mut kept = self.confiner.lasting.checkout.lock();
        let current = Checkout::current(&self.places, kept.take());
        kept.insert(current).clone()
    }

    /// Blocking. What `git ls-files` lists of these paths.
    pub(super) fn ask_git(&self, root: &AbsPath, options: &[&str], paths: &[&AbsPath]) -> Vec<AbsPath> {
        self.bare_policy().map(|bare| self.git(bare).list(root, options, paths)).unwrap_or_default()
    }

    /// Blocking. `policy` is the command's.
    pub(super) fn marks(&self, policy: Policy) -> io::Result<Option<Marks>> {
        if self.need == Need::Plan || !self.sandbox.guards_inside_writable() {
            return Ok(None);
        }
        let hidden = if self.runs_git { policy.hidden.clone() } else { Vec::new() };
        Marks::set(&hidden, self.git(policy), &self.places.workspace)
    }

    fn git(&self, policy: Policy) -> Git {
        Git { sandbox: self.sandbox.clone(), policy, env: Arc::clone(&self.places.workspace.env) }
    }

    fn bare_policy(&self) -> io::Result<Policy> {
        let workspace = &self.places.workspace;
        Ok(Policy {
            writable: Vec::new(),
            protected: Vec::new(),
            hidden: Vec::new(),
            temporary: self.confiner.temporary_folder(&workspace.env)?,
            cache: workspace.dirs.data.join("caches").join(workspace.sources.root.label()),
            displaced: warden::displaced(workspace),
            network: Network::Blocked,
        })
    }

    fn sieve(&self) -> Sieve {
        let locator = Locator::new(Arc::clone(&self.places), &self.rules, &[]);
        Sieve::new(locator, &self.rules, &self.tool, Concern::Everything)
    }

    fn tops(&self) -> impl Iterator<Item = &AbsPath> {
        let workspace = &self.places.workspace;
        [&workspace.sources.root, &workspace.folder].into_iter().chain(&self.rules.additional_folders)
    }

    pub(super) fn policy(&self) -> io::Result<Policy> {
        let (bare, sieve, mut survey) = (self.bare_policy()?, self.sieve(), self.confiner.lasting.survey.lock());
        let suspects = survey.refresh(self.tops(), &sieve);
        let in_full = |path: AbsPath| if path.ends_with(".git") { in_git_folder(&path) } else { vec![path] };
        let mut protected: Vec<AbsPath> = survey.protected().into_iter().flat_map(in_full).collect();

        let suspects: Vec<Object> = suspects.iter().map(|path| self.describe(path, &sieve)).collect();
        let mut hidden = self.denied(&suspects, &sieve);
        // Hiding what git tracks would make it look changed, and `git show` would give it away all the same.
        let secrets: Vec<AbsPath> = self.secrets_among(&suspects).collect();
        let ask_git = |root: &AbsPath, paths: &[&AbsPath]| self.ask_git(root, &[], paths);
        let shown = [survey.tracking.tracked(&secrets, ask_git), self.revealed.clone()].concat();
        secrets.iter().for_each(|secret| hide_all_but(secret, &shown, &mut hidden));
        self.secrets_outside(&sieve).iter().for_each(|secret| hide_all_but(secret, &self.revealed, &mut hidden));
        self.concealed.iter().for_each(|file| hide_all_but(file, &self.revealed, &mut hidden));
        hidden.extend_from_slice(&self.withheld);
        hidden.extend(self.configuration());
        // No rule or approval shows these: through a session's socket, a command could approve its own calls.
        hidden.push(self.places.workspace.dirs.sockets());

        protected.extend_from_slice(self.places.protected_places());
        protected
            .extend(self.places.folder.iter().find(|folder| self.places.is_protected(&folder.to_string())).cloned());
        protected.retain(|path| !self.released.iter().any(|released| path.overlaps(released)));
        let network = if self.confiner.options.network { Network::Open } else { Network::Blocked };
        Ok(Policy { writable: self.writable(), protected, hidden, network, ..bare })
    }

    fn writable(&self) -> Vec<AbsPath> {
        let workspace = &self.places.workspace;
        // Long output is moved there for the model to search, and a policy can show nothing in a hidden folder read-only.
        let mut writable = vec![self.places.side_folder.join("output")];
        if self.need != Need::Plan {
            writable.push(workspace.folder.clone());
            let git_folders = git::folders(&Repository { root: workspace.sources.root.clone() });
            // With its git folder but not its whole tree, a checkout would be applied by half.
            writable.extend((!git_folders.is_empty()).then(|| workspace.sources.root.clone()));
            writable.extend(git_folders);
            writable.extend_from_slice(&self.rules.additional_folders);
            writable.extend(self.confiner.options.writable.iter().map(|path| workspace.resolve(path)));
        }
        writable
    }

    fn secrets_among<'a>(&'a self, objects: &'a [Object]) -> impl Iterator<Item = AbsPath> + 'a {
        let kept = objects.iter().filter(|object| self.rules.keeps_secret(&self.tool, Class::Read, object));
        kept.filter_map(|object| Some(object.file()?.path.clone()))
    }

    /// The known places, and what lies at the top of the home folder.
    fn secrets_outside(&self, sieve: &Sieve) -> Vec<AbsPath> {
        let in_home = entries(&self.places.workspace.dirs.home).filter_map(|path| sieve.catch(&path));
        let known =
            self.places.secret_places().iter().filter(|path| path.exists()).map(|path| self.describe(path, sieve));
        self.secrets_among(&in_home.chain(known).collect::<Vec<_>>()).collect()
    }

    /// hilt's own, apart from the skills, whose scripts are there to be run.
    fn configuration(&self) -> Vec<AbsPath> {
        let config = &self.places.workspace.dirs.config;
        let mut hidden = Vec::new();
        let shown: Vec<AbsPath> = self.revealed.iter().cloned().chain([config.join("skills").real()]).collect();
        hide_all_but(config, &shown, &mut hidden);
        hidden
    }

    /// What the rules deny reading: among the project's `suspects`, and wherever a pattern of known depth leads.
    fn denied(&self, suspects: &[Object], sieve: &Sieve) -> Vec<AbsPath> {
        let patterns =
            sieve.guards.iter().filter(|rule| rule.ruling == Ruling::Deny).filter_map(|rule| rule.path_pattern());
        let reached =
            patterns.map(|pattern| pattern.extent()).filter(|(base, _)| base.exists()).flat_map(|(base, depth)| {
                let is_surveyed = self.places.folder[0].starts_with(base);
                walk(base, depth.or(is_surveyed.then_some(1))).take(MAX_LOOKED_AT)
            });
        let reached: Vec<Object> = reached.map(|path| self.describe(&path, sieve)).collect();
        let is_denied = |object: &&Object| {
            self.rules.matching(&self.tool, Class::Read, object).with(Ruling::Deny).any(|rule| rule.is_about_paths())
        };
        let files = suspects.iter().chain(&reached).filter(is_denied).filter_map(Object::file);
        let singly = |folder: &AbsPath| {
            folder.strip_prefix(&self.places.workspace.sources.root).ok()?;
            let files: Vec<_> = walk(folder, None).filter(|path| path.is_file()).take(MAX_HIDDEN_SINGLY + 1).collect();
            (1..=MAX_HIDDEN_SINGLY).contains(&files.len()).then_some(files)
        };
        files
            .flat_map(|file| {
                file.is_folder.then(|| singly(&file.path)).flatten().unwrap_or_else(|| vec![file.path.clone()])
            })
            .collect()
    }

    fn describe(&self, path: &AbsPath, sieve: &Sieve) -> Object {
        Object::File(sieve.locator.file(path, Class::Read))
    }
}

/// Adds `path`, or if something in it is to be seen, all that lies beside the way there.
fn hide_all_but(path: &AbsPath, shown: &[AbsPath], hidden: &mut Vec<AbsPath>) {
    let real = path.real();
    if shown.iter().any(|shown| real.starts_with(shown)) {
        return;
    }
    if !shown.iter().any(|shown| shown.starts_with(&real)) {
        return hidden.push(path.clone());
    }
    // A link can lead back up, so none is entered.
    for entry in entries(&real).filter(|entry| !(entry.is_symlink() && entry.is_dir())) {
        hide_all_but(&entry, shown, hidden);
    }
}

fn walk(folder: &AbsPath, depth: Option<usize>) -> impl Iterator<Item = AbsPath> + use<> {
    let walk = ignore::WalkBuilder::new(folder).standard_filters(false).max_depth(depth).build();
    walk.flatten().filter_map(|entry| AbsPath::new(entry.path()))
}
