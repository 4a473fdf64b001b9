//! Expressions and types, reduced to what tells which definition a name means.

use serde::{Deserialize, Serialize};

use super::{ExprId, List, Name, ScopeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Expr {
    Unknown,
    /// `null` and its like, which add nothing to what a variable may hold.
    Nothing,
    Name(Site),
    Member(ExprId, Site),
    /// What an import's path names.
    Module(Site),
    Call {
        callee: ExprId,
        arguments: List,
        type_arguments: List,
    },
    /// A generic type with its arguments, or a collection with a subscript.
    Apply(ExprId, List),
    /// An instance of a type of the language's prelude.
    Builtin(Name, List),
    /// An instance of the type.
    Instance(ExprId),
    /// The type of the value.
    TypeOf(ExprId),
    Either(List),
    Tuple(List),
    /// A part of a tuple, by position.
    Item(ExprId, u32),
    /// A value, as a pattern has found it to be of a type or a variant.
    Matched {
        value: ExprId,
        ty: ExprId,
    },
    /// A value, as a test has found it not to be of a type.
    Unmatched {
        value: ExprId,
        ty: ExprId,
    },
    /// The first, or the second if the first is unknown.
    Otherwise(ExprId, ExprId),
    /// A lambda or a record.
    Literal(ScopeId),
    This(ScopeId),
    Super(ScopeId),
    /// A function's parameter that has no declared type.
    Parameter(ScopeId, u32),
    /// The type that a call's callee declares for the argument at this position.
    Expected(ExprId, u32),
}

/// A name as it is written in one place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Site {
    pub name: Name,
    pub usage: Usage,
    pub scope: ScopeId,
    pub byte: u32,
    /// From 1. It is 0 if the language implies the name, as a loop does `next`.
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Usage {
    Value,
    /// With this many arguments.
    Callee(u8),
    Type,
    Base,
    /// A module or a type, before one of its members.
    Qualifier,
    /// Whatever has the name.
    Import,
}

impl Usage {
    pub fn is_type(self) -> bool {
        matches!(self, Self::Type | Self::Base | Self::Qualifier)
    }
}
