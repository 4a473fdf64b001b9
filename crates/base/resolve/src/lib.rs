//! Finds the definition that each name in a project means: through scopes, imports, re-exports and inferred types.
//!
//! One evaluator serves all languages, over the facts that `hilt_syntax` extracts. A `Dialect` adds how a language
//! finds its modules. Files are resolved one by one and share no state, so an update gives what a full build gives.

mod calls;
mod dialect;
mod edges;
mod enclosing;
mod eval;
mod extensions;
mod generics;
mod handles;
mod inheritance;
mod keys;
mod members;
mod memory;
mod modules;
mod names;
mod overloads;
mod passed;
mod resolver;
mod select;
mod sharing;
mod unit;
mod value;

use std::{hash::BuildHasher, sync::Arc};

pub use edges::{Confidence, Edge, Relation, Target};
pub use memory::InMemory;
pub use unit::Unit;

pub type Key = u64;
pub type FileId = u32;

/// The stack that [`resolve`] and [`Unit::new`] need on the deepest code.
pub const STACK: usize = 8 << 20;

/// Raise it with any change to the extractor, the resolver or the format of a unit.
const FORMAT: u32 = 1;

pub trait Project {
    fn unit(&self, file: FileId) -> Option<Arc<Unit>>;

    /// The files with this among their [`labels`](Unit::labels), in any order.
    fn labelled(&self, label: Key) -> Vec<FileId>;
}

#[derive(Debug, Default)]
pub struct Resolved {
    pub edges: Vec<Edge>,
    /// Sorted. The edges hold until the file changes, or one of these is among the [`changed`](Unit::changed) keys of another.
    pub consulted: Vec<Key>,
}

pub fn resolve(project: &dyn Project, file: FileId) -> Resolved {
    let loaded = typed_arena::Arena::new();
    let mut resolver = resolver::Resolver::new(project, &loaded, file);
    let edges = resolver.load(file).map(|file| resolver.edges(file)).unwrap_or_default();
    Resolved { edges, consulted: resolver.into_consulted() }
}

/// Stored units and edges are good only under the value that they were made with.
pub fn version() -> u64 {
    let preludes: Vec<_> = dialect::DIALECTS.iter().map(|dialect| dialect.prelude).collect();
    rustc_hash::FxBuildHasher.hash_one((
        FORMAT,
        env!("CARGO_PKG_VERSION"),
        hilt_syntax::Language::fingerprint(),
        preludes,
    ))
}
