//! Questions for the language server of a file. Lines and columns count from 1, and a column is a Unicode character.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::method::Method;

/// Starts the server if need be, and waits for it to load the project.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Query {
    pub operation: Operation,
    /// It also chooses the server.
    pub path: String,
    pub line: Option<u32>,
    pub column: Option<u32>,
    /// A name on the line, in place of the column. For [`Operation::WorkspaceSymbol`], the name to search for.
    pub symbol: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Operation {
    Definition,
    References,
    Hover,
    DocumentSymbol,
    WorkspaceSymbol,
    Implementation,
    PrepareCallHierarchy,
    IncomingCalls,
    OutgoingCalls,
}

/// All its text is the server's, and so untrusted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Found {
    /// Of a hover.
    pub text: Option<String>,
    pub places: Vec<Place>,
    /// How many more places there are.
    pub left_out: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// Absolute, or the server's own URI for what is not a file.
    pub path: String,
    pub line: u32,
    pub column: u32,
    /// Such as "function total". For an incoming call, it is the caller.
    pub symbol: Option<String>,
    /// How many symbols of the document enclose it.
    pub depth: usize,
    /// The line's text, if the file is in the project.
    pub source: Option<String>,
}

impl Method for Query {
    const NAME: &'static str = "lsp/query";
    type Output = Found;
}
