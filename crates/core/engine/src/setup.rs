//! What a session takes from the settings and the trust decision. A reload replaces all of it at once.

use std::{num::NonZeroU32, sync::Arc};

use async_trait::async_trait;
use hilt_config::{Agent, Error as Fault, Settings, Sources, programs::Accepted, trust};
use hilt_ext::{Extension, Hooks, Models, Secrets, Tool, Workspace};
use hilt_llm::{EditStyle, ModelId, ModelInfo, Price, Provider, Rates, Reply, Request, Sink, ToolSpec};
use hilt_protocol::{Error, Trust};
use hilt_sys::{AbsPath, Dirs, Env};
use serde_json::{Map, Value};

use crate::invalid;

const DEFAULT_MAX_TURNS: u32 = 1000;

/// Decides whether a fault in the settings ends the attempt.
type OnFault<'a> = &'a mut dyn FnMut(Fault) -> Result<(), Fault>;

/// What all sessions of an engine share.
pub(crate) struct Installation {
    pub(crate) dirs: Dirs,
    pub(crate) env: Arc<Env>,
    pub(crate) models: Arc<dyn Models>,
    pub(crate) extensions: Vec<Box<dyn Extension>>,
}

/// All that is needed to make a [`Setup`], now or later.
pub(crate) struct Recipe {
    pub(crate) installation: Arc<Installation>,
    /// Where the session was opened.
    pub(crate) folder: AbsPath,
    pub(crate) trust: Trust,
    pub(crate) overrides: Map<String, Value>,
}

pub(crate) struct Setup {
    pub(crate) workspace: Arc<Workspace>,
    pub(crate) max_turns: u32,
    pub(crate) secrets: Arc<Secrets>,
    /// One for each extension, in their order.
    pub(crate) hooks: Vec<Box<dyn Hooks>>,
    pub(crate) tools: Vec<(Arc<ToolSpec>, Arc<dyn Tool>)>,
    /// The positions of the earlier setup's hooks that have no successor here, and so must be closed.
    pub(crate) replaced: Vec<usize>,
}

impl Recipe {
    pub(crate) fn make(&self, folder: &AbsPath, earlier: Option<&Setup>) -> Result<Setup, Error> {
        self.make_despite(folder, earlier, &mut Err).map_err(invalid)
    }

    /// Only for a checkup: it goes without each file and feature that is at fault, and so perhaps without the rules.
    pub(crate) fn make_what_works(&self, folder: &AbsPath) -> Result<(Setup, Vec<Fault>), Error> {
        let mut faults = Vec::new();
        let mut note = |fault| {
            if !faults.contains(&fault) {
                faults.push(fault);
            }
            Ok(())
        };
        Ok((self.make_despite(folder, None, &mut note).map_err(invalid)?, faults))
    }

    fn make_despite(&self, folder: &AbsPath, earlier: Option<&Setup>, on_fault: OnFault<'_>) -> Result<Setup, Fault> {
        let (workspace, mut hooks, mut replaced) = (self.workspace(folder, on_fault)?, Vec::new(), Vec::new());
        let max_turns = workspace.settings.get("max_turns", "The most replies from the model in one run.");
        let max_turns =
            max_turns.or_else(|fault| on_fault(fault).map(|()| None))?.map_or(DEFAULT_MAX_TURNS, NonZeroU32::get);
        for (index, extension) in self.installation.extensions.iter().enumerate() {
            let successor = earlier.and_then(|earlier| earlier.hooks[index].carry_over(&workspace));
            replaced.extend((earlier.is_some() && successor.is_none()).then_some(index));
            let attached = successor.unwrap_or_else(|| extension.attach(&workspace));
            hooks.push(attached.or_else(|fault| on_fault(fault).map(|()| Box::new(LeftOut) as _))?);
        }
        let tools = hooks.iter().flat_map(|hooks| hooks.tools()).map(|tool| (Arc::new(tool.spec()), tool)).collect();
        let secrets = Arc::new(self.installation.models.secrets(&workspace));
        Ok(Setup { workspace: Arc::new(workspace), max_turns, secrets, hooks, tools, replaced })
    }

    fn workspace(&self, folder: &AbsPath, on_fault: OnFault<'_>) -> Result<Workspace, Fault> {
        let Installation { dirs, env, .. } = self.installation.as_ref();
        let mut sources = Sources::new(folder, dirs, env);
        let is_first_project =
            || *folder == self.folder || Sources::new(&self.folder, dirs, env).root.real() == sources.root.real();
        (sources.is_trusted, sources.accepted) = match self.trust {
            Trust::Granted if is_first_project() => (true, Accepted::All),
            Trust::Granted | Trust::Remembered
                if trust::decision(dirs, &sources.root) == Some(trust::Decision::Trusted) =>
            {
                (true, trust::accepted(dirs, &sources.root))
            }
            _ => (false, Accepted::NONE),
        };
        let settings = Settings::load_despite(&sources, Agent::Hilt, self.overrides.clone(), on_fault)?;
        settings.get::<bool>("offline", "Allows no connection but to this machine.").map(drop).or_else(on_fault)?;
        // Any layer can switch it on, and none can switch it off.
        let is_offline = settings.layers("offline").any(|value| !matches!(value, Value::Null | Value::Bool(false)));
        let env = if is_offline { Arc::new(env.offline()) } else { Arc::clone(env) };
        Ok(Workspace { folder: folder.clone(), dirs: dirs.clone(), env, sources, settings })
    }
}

/// Stands in for a feature whose settings are wrong.
struct LeftOut;

impl Hooks for LeftOut {}

/// Stands in where no provider can be opened, in a session that is of use without one.
pub(crate) struct Absent {
    model: ModelInfo,
    error: hilt_llm::Error,
}

impl Absent {
    pub(crate) fn because(error: hilt_llm::Error) -> Arc<dyn Provider> {
        let model = ModelInfo {
            id: ModelId::default(),
            context_window: u32::MAX.into(),
            effort: None,
            edit_style: EditStyle::Replace,
            price: Price::Fixed(Rates::default()),
            caching: None,
        };
        Arc::new(Self { model, error })
    }
}

#[async_trait]
impl Provider for Absent {
    fn model(&self) -> &ModelInfo {
        &self.model
    }

    async fn stream(&self, _: Request<'_>, _: &mut Sink<'_>) -> Result<Reply, hilt_llm::Error> {
        Err(self.error.clone())
    }

    fn body(&self, _: Request<'_>) -> Result<String, hilt_llm::Error> {
        Err(self.error.clone())
    }
}
