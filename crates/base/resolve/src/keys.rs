//! The questions that one file's resolution can ask of the project, as hashes.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::Key;

/// Which files are there that...
#[derive(Clone, Copy, Hash)]
pub(crate) enum Label<'a> {
    /// ...have this path.
    Path(&'a str),
    /// ...an import can name so. The dialect says what that means.
    Module { family: &'a str, name: &'a str },
    /// ...are in this package or one below it.
    Package { family: &'a str, name: &'a str },
    /// ...define this name in this package.
    InPackage { family: &'a str, package: &'a str, name: &'a str },
    /// ...add anything to a type of this name.
    Extends { family: &'a str, owner: &'a str },
    /// ...give it a base.
    AddsBases { family: &'a str, owner: &'a str },
    /// ...give it this member. With no owner, give it to any type.
    AddsMember { family: &'a str, owner: Option<&'a str>, member: &'a str },
}

impl Label<'_> {
    pub(crate) fn key(self) -> Key {
        FxBuildHasher.hash_one(self)
    }
}

/// What a name means in the file with this path's key.
pub(crate) fn name_in(path: Key, name: &str) -> Key {
    FxBuildHasher.hash_one((name, path))
}
