//! The points of a session at which hooks run, and what each contract calls them.

/// What a hook is sent, and how its answer is read. The name of its event tells which.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Contract {
    Damocles,
    Claude,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Moment {
    SessionStart,
    Input,
    /// What its hooks print is added to the run.
    BeforeRun,
    RunStart,
    ModelChange,
    EffortChange,
    Request,
    Reply,
    BeforeTool,
    /// Its hooks may answer for the user.
    Approval,
    Waiting,
    ToolDone,
    ToolFailed,
    /// Either of the two.
    ToolEnded,
    Stop,
    RunEnd,
    BeforeCompaction,
    AfterCompaction,
    SessionEnd,
}

const DAMOCLES: &[(&str, Moment)] = &[
    ("session_start", Moment::SessionStart),
    ("input", Moment::Input),
    ("before_agent_start", Moment::BeforeRun),
    ("agent_start", Moment::RunStart),
    ("model_select", Moment::ModelChange),
    ("thinking_level_select", Moment::EffortChange),
    ("turn_start", Moment::Request),
    ("message_start", Moment::Request),
    ("message_end", Moment::Reply),
    ("turn_end", Moment::Reply),
    ("tool_call", Moment::BeforeTool),
    ("permission_required", Moment::Waiting),
    ("tool_result", Moment::ToolEnded),
    ("agent_before_settle", Moment::RunEnd),
    ("agent_end", Moment::RunEnd),
    ("session_before_compact", Moment::BeforeCompaction),
    ("session_compact", Moment::AfterCompaction),
    ("session_shutdown", Moment::SessionEnd),
];

const CLAUDE: &[(&str, Moment)] = &[
    ("SessionStart", Moment::SessionStart),
    ("UserPromptSubmit", Moment::Input),
    ("PreToolUse", Moment::BeforeTool),
    ("PermissionRequest", Moment::Approval),
    ("Notification", Moment::Waiting),
    ("PostToolUse", Moment::ToolDone),
    ("PostToolUseFailure", Moment::ToolFailed),
    ("Stop", Moment::Stop),
    ("PreCompact", Moment::BeforeCompaction),
    ("PostCompact", Moment::AfterCompaction),
    ("SessionEnd", Moment::SessionEnd),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Event {
    pub(crate) name: &'static str,
    pub(crate) contract: Contract,
    pub(crate) moment: Moment,
}

impl Event {
    pub(crate) fn named(wanted: &str) -> Option<Self> {
        [(Contract::Damocles, DAMOCLES), (Contract::Claude, CLAUDE)].into_iter().find_map(|(contract, events)| {
            let &(name, moment) = events.iter().find(|(name, _)| *name == wanted)?;
            Some(Self { name, contract, moment })
        })
    }

    /// Whether text that is not JSON goes to the model.
    pub(crate) fn takes_plain_context(self) -> bool {
        use Moment::{BeforeRun, BeforeTool, Input, SessionStart, ToolEnded};
        match self.contract {
            Contract::Damocles => matches!(self.moment, Input | BeforeRun | BeforeTool | ToolEnded),
            Contract::Claude => matches!(self.moment, Input | SessionStart),
        }
    }
}

impl Moment {
    pub(crate) fn is_about_a_tool(self) -> bool {
        matches!(self, Self::BeforeTool | Self::Approval | Self::ToolDone | Self::ToolFailed | Self::ToolEnded)
    }
}
