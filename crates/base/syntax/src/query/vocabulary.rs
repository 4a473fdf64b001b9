//! The capture names that a query file may use.
//!
//! A rule gives a node a role, and names the parts that the role needs. A node has at most one [`Statement`], one
//! [`Expression`], one [`Target`] and one visibility: a rule that begins at an outer node wins, and then the earlier rule.

use strum::EnumString;

use crate::facts::{Marks, Visibility};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tag {
    /// `@def.class`
    Statement(Statement),
    /// `@is.call`
    Expression(Expression),
    /// `@bind.tuple`
    Target(Target),
    /// `@scope`: a block.
    Scope,
    /// `@callee`
    Part(Part),
    /// `@private`. What has none is public.
    Visibility(Visibility),
    /// `@static`
    Mark(Marks),
    /// `@_anything`: only for a predicate.
    Scratch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Statement {
    /// `@name`, `@type` of the result, `@body`, `@value` if the body is an expression. With `@owner` it extends that type.
    Function,
    Constructor,
    Macro,
    /// `@name`, `@base`s, `@body`. Parameters directly inside are its constructor's. An `@owner` is its package.
    Class,
    Interface,
    Enum,
    Variant,
    /// `@name`, `@type`
    Alias,
    /// `@name`, `@body`
    Namespace,
    /// `@name`. Without a `@body` it holds to the end of the node around it.
    Package,
    /// `@owner`, `@base`s, `@body`
    Extension,
    /// `@name`, and a `@type` for each bound. It belongs to the definition around it, or to the one that it is `@within`.
    TypeParameter,
    /// `@pattern`s, `@type`, and a `@value` or the module that it comes `@from`. It holds after its last part, or
    /// `@within` a node. In a type it is a field.
    Variable,
    Parameter,
    Import,
    Export,
    /// Without `@within`, it holds for the rest of the branch.
    Narrowing,
    /// A narrowing of the `@value` to all that is not of the `@type`.
    Exclusion,
    /// Gives a value to a variable that was declared with neither a type nor a value.
    Assignment,
    /// Adds `@base`s to the type around it.
    Mixin,
    /// `@value`
    Return,
    /// Keeps a later rule off the node.
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Expression {
    /// The node's text, or its `@name`.
    Name,
    /// The same, where only a type can be meant.
    TypeName,
    /// `@object`, `@name`
    Member,
    /// The same, where the object is a module or a type. Wherever a path is expected, its steps may be captured one by one.
    Path,
    /// The node's text, or its `@name`, is an import's path.
    Module,
    /// `@argument`s, `@type_argument`s, and a `@callee`, or a `@name` with or without an `@object`.
    Call,
    /// `@object`, and `@type_argument`s, or `@argument`s if they may also be a subscript.
    Apply,
    /// A type of the prelude, by `#name!`. Its type arguments are any of the `@value`s, or else the `@argument`s.
    Builtin,
    /// An instance of the `@type`, or the `@value` if that type is unknown.
    Instance,
    /// The type of the `@value`.
    TypeOf,
    /// The `@value`, or any one of them. An `@object` is what it is assigned to.
    Same,
    /// `@value`s
    Tuple,
    /// Has the parts of a function, but for the name.
    Lambda,
    /// An object literal or a type without a name. It may have `@base`s.
    Record,
    This,
    /// The type of `this`.
    ThisType,
    Super,
    Nothing,
    /// A type in a string. The file is read again without those quotes.
    Quoted,
    /// No name in it is looked up.
    Unknown,
    /// Keeps a later rule off the node.
    None,
}

/// What a `@pattern` does with the value that it is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Target {
    /// Binds the node's text, or its `@name`.
    Name,
    /// Takes the member or the path `@key`, by default the node itself, and gives it to the `@pattern`s or, if there are none or the node is one of them, to its last name.
    Member,
    /// Gives each `@pattern` the item at its position. A `@type` is the variant that it matches. Where
    /// items can be left out, each comma is a `@key`.
    Tuple,
    /// Gives the value to each `@pattern`. A `@type` is what it matches.
    Same,
    /// Imports all of its members, or those of its `@key`.
    All,
    /// Makes `@name` a field of the class, if `@object` is the receiver or there is none.
    Attribute,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Part {
    Name,
    Type,
    Value,
    Body,
    Base,
    Owner,
    Pattern,
    From,
    Within,
    Key,
    Object,
    Callee,
    Argument,
    TypeArgument,
}

impl Tag {
    pub(super) fn named(name: &str) -> Option<Self> {
        match name.split_once('.') {
            Some(("def", role)) => role.parse().ok().map(Self::Statement),
            Some(("is", role)) => role.parse().ok().map(Self::Expression),
            Some(("bind", role)) => role.parse().ok().map(Self::Target),
            _ if name.starts_with('_') => Some(Self::Scratch),
            _ if name == "scope" => Some(Self::Scope),
            _ => (name.parse().ok().map(Self::Part))
                .or_else(|| name.parse().ok().map(Self::Visibility))
                .or_else(|| Marks::from_name(&name.to_ascii_uppercase()).map(Self::Mark)),
        }
    }
}
