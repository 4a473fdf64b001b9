//! Only Linux reports a change by the time that it is complete, and without a thread. Elsewhere, callers look for themselves.

use std::{io, path::Path};

pub enum Watch {}

impl Watch {
    pub fn new() -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn add(&self, _folder: &Path) -> io::Result<i32> {
        match *self {}
    }

    pub fn changes(&self) -> Option<Vec<i32>> {
        match *self {}
    }
}
