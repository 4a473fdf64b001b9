//! Layered settings, trust, and the places where hilt and other agents keep their files.
//!
//! There is no central settings type: each feature reads its own keys into a type of its own.

pub mod edit;
mod file;
pub mod programs;
pub mod project;
pub mod secrets;
mod settings;
mod sources;
pub mod trust;
pub mod vacancies;

use std::fmt::Display;

pub use file::SettingsFile;
pub use settings::Settings;
pub use sources::{Agent, Content, INSTRUCTION_FILES, Location, Scope, Sources};

/// Names the file and the line. A run never goes on without a file that it cannot read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {problem}")]
pub struct Error {
    place: String,
    problem: String,
}

impl Error {
    pub fn new(place: impl Display, problem: impl Display) -> Self {
        Self { place: place.to_string(), problem: problem.to_string() }
    }

    fn at_key(place: String, keys: &[String], problem: impl Display) -> Self {
        Self { place, problem: format!("\"{}\": {problem}", keys.join(".")) }
    }
}
