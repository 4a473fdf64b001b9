//! The declaration that each byte of a file is in.

use hilt_syntax::facts::{self, Facts, Kind};

/// The innermost declaration at each byte, as the bytes at which it changes.
pub(crate) struct Enclosing(Vec<(u32, u32)>);

impl Enclosing {
    pub(crate) fn new(facts: &Facts) -> Self {
        // What a method assigns to a field, the method does.
        let is_assigned = |it: &facts::Declaration<'_>, open: &[(u32, u32)]| {
            it.kind == Kind::Field && open.last().map(|it| it.1) != it.parent && it.parent.is_some()
        };
        let (mut changes, mut open) = (vec![(0, 0)], Vec::<(u32, u32)>::new());
        let close = |open: &mut Vec<(u32, u32)>, changes: &mut Vec<(u32, u32)>, until: u32| {
            while let Some((end, _)) = open.pop_if(|&mut (end, _)| end <= until) {
                changes.push((end, open.last().map_or(0, |&(_, id)| id)));
            }
        };
        for declaration in facts.declarations() {
            close(&mut open, &mut changes, declaration.bytes.start);
            if !is_assigned(&declaration, &open) {
                changes.push((declaration.bytes.start, declaration.id));
                open.push((declaration.bytes.end, declaration.id));
            }
        }
        close(&mut open, &mut changes, u32::MAX);
        Self(changes)
    }

    pub(crate) fn at(&self, byte: u32) -> u32 {
        self.0[self.0.partition_point(|&(start, _)| start <= byte).saturating_sub(1)].1
    }
}
