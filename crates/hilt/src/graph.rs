//! The arguments of `hilt graph`.

use clap::{
    Args,
    builder::{PossibleValue, PossibleValuesParser},
};
use hilt_client::Client;
use hilt_headless::{Exit, Format, graph};
use hilt_protocol::{
    Error, Open,
    method::graph::{ACTIONS, AskGraph, Detail},
};

pub(crate) const HELP: &str = "A NAME is name, Owner.name, path:name, path:line or a file.\n\
                               Example: hilt graph callers Cart.total --detail full";
const CALLS: &str = "calls";

#[derive(Args)]
pub(crate) struct Line {
    /// What to ask
    #[arg(value_parser = actions(), default_value = "overview", ignore_case = true)]
    action: String,
    /// What to ask it of
    target: Vec<String>,
    /// For review: the changes since this revision and HEAD parted, and not only the uncommitted ones
    #[arg(long, value_name = "REVISION")]
    base: Option<String>,
    /// minimal, summary or full
    #[arg(long, value_name = "LEVEL", default_value = "summary")]
    detail: Detail,
    /// The most entries of each list, in place of the detail's own limit
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

impl Line {
    pub(crate) async fn run(&self, client: &Client, open: Open, format: Format) -> Result<Exit, Error> {
        match self.action.eq_ignore_ascii_case(CALLS) {
            true if self.target.is_empty() => graph::calls(client, open, format).await,
            true => {
                Err(crate::invalid("`calls` lists those of all files. For one symbol, use `callers` or `callees`."))
            }
            false => {
                let (action, target) = (self.action.parse().map_err(crate::invalid)?, self.target.join(" "));
                let request =
                    AskGraph { action, target, base: self.base.clone(), detail: self.detail, limit: self.limit };
                graph::ask(client, open, request, format).await
            }
        }
    }
}

fn actions() -> PossibleValuesParser {
    let value = |name: &'static str, help: &'static str| {
        PossibleValue::new(name).help(help).aliases((name == "dead_code").then_some("dead-code"))
    };
    let calls = value(CALLS, "Every call that the graph is sure of, one a line");
    PossibleValuesParser::new(ACTIONS.iter().map(|(_, name, help)| value(name, help)).chain([calls]))
}
