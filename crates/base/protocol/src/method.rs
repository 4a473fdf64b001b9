//! Named, typed requests that a feature answers. Subcommands, pages and other features all call the same ones.

pub mod accounts;
pub mod assets;
pub mod checkpoints;
pub mod compaction;
pub mod display;
pub mod doctor;
pub mod graph;
pub mod local;
pub mod lsp;
pub mod mentions;
pub mod permissions;
pub mod sessions;
pub mod shell;
pub mod trust;
pub mod usage;

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{Error, ErrorKind};

/// Implemented by a method's parameters.
pub trait Method: Serialize + DeserializeOwned + Send + 'static {
    const NAME: &'static str;
    type Output: Serialize + DeserializeOwned + Send;
}

/// A method and its parameters, as they travel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MethodCall {
    pub method: String,
    pub params: Value,
}

impl MethodCall {
    pub fn new<M: Method>(params: &M) -> Result<Self, Error> {
        Ok(Self { method: M::NAME.to_owned(), params: encode(params)? })
    }
}

pub fn encode(value: &impl Serialize) -> Result<Value, Error> {
    serde_json::to_value(value).map_err(|error| Error::new(ErrorKind::Invalid, error))
}

pub fn decode<T: DeserializeOwned>(value: Value) -> Result<T, Error> {
    serde_json::from_value(value).map_err(|error| Error::new(ErrorKind::Invalid, error))
}
