//! The features that are built in. Their order is that of the system prompt's sections, the tools and the hooks.

use std::sync::Arc;

use hilt_ext::{Accounts, Extension};

pub(crate) fn all(models: Arc<dyn Accounts>) -> Vec<Box<dyn Extension>> {
    vec![
        Box::new(hilt_trust::Trust),
        Box::new(hilt_models::ModelCommands(models.clone())),
        Box::new(hilt_routing::Routing(models.clone())),
        Box::new(hilt_budget::Budget),
        Box::new(hilt_cache::PromptCache),
        Box::new(hilt_local::LocalModels(models.clone())),
        Box::new(hilt_prompt::SystemPrompt),
        Box::new(hilt_instructions::Instructions),
        Box::new(hilt_prompts::Prompts),
        Box::new(hilt_guards::ArgumentRepair),
        Box::new(hilt_permissions::Permissions),
        Box::new(hilt_checkpoints::Checkpoints),
        Box::new(hilt_files::Files),
        Box::new(hilt_shell::Shells),
        Box::new(hilt_search::Search),
        Box::new(hilt_graph::CodeGraph),
        Box::new(hilt_lsp::LanguageServers),
        // After all that rewrites a call, and after the language servers have seen what the model wrote.
        Box::new(hilt_hooks::UserHooks),
        Box::new(hilt_todo::Todo),
        Box::new(hilt_question::Questions),
        Box::new(hilt_toolbox::Toolbox),
        Box::new(hilt_plan::PlanMode),
        Box::new(hilt_session::SessionCommands),
        Box::new(hilt_history::History(Arc::new(hilt_archive::Logs))),
        Box::new(hilt_usage::Ledger(Arc::new(hilt_archive::Logs))),
        Box::new(hilt_compaction::Compactor),
        Box::new(hilt_context::ContextCommands),
        Box::new(hilt_doctor::Doctor),
        Box::new(hilt_guards::LoopBreaker),
        Box::new(hilt_guards::DepthReminder),
        Box::new(hilt_guards::VerifyNudge),
        Box::new(hilt_display::DisplaySettings),
        Box::new(hilt_mentions::FileMentions),
        // Last, so that no file can take the name of a built-in command.
        Box::new(hilt_skills::Skills),
    ]
}
