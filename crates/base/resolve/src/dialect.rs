//! What differs between languages once their syntax has been reduced to facts: above all, how they find their modules.

mod c;
mod go;
mod javascript;
mod packaged;
mod python;
mod rust;

use std::sync::{Arc, OnceLock};

use hilt_syntax::facts::{Kind, Usage};

use crate::{Unit, handles::Scope, names::Meanings, resolver::Resolver, value::Value};

pub(crate) const DIALECTS: &[&Dialect] = &[
    &c::C,
    &c::CPP,
    &go::DIALECT,
    &javascript::DIALECT,
    &packaged::CLOJURE,
    &packaged::CSHARP,
    &packaged::JAVA,
    &packaged::KOTLIN,
    &packaged::PHP,
    &packaged::RUBY,
    &packaged::SCALA,
    &python::DIALECT,
    &rust::DIALECT,
];

/// What a manifest says that bears on imports. The dialect chooses the keys.
pub(crate) type Settings = Vec<(String, String)>;

pub(crate) struct Dialect {
    /// Languages of one family can use each other's definitions.
    pub(crate) family: &'static str,
    pub(crate) languages: &'static [&'static str],
    /// The name and the text of a file that declares what the standard library's containers hold.
    pub(crate) prelude: (&'static str, &'static str),
    /// The prelude's type whose methods a tuple has.
    pub(crate) sequence: &'static str,
    /// The name of constructors, unless it is their class's.
    pub(crate) constructor: Option<&'static str>,
    /// The method whose result gets the members that a type lacks.
    pub(crate) forwards_through: Option<&'static str>,

    /// A method sees the members of its type by their bare names.
    pub(crate) has_implicit_this: bool,
    /// Functions of one name are told apart by their parameters.
    pub(crate) has_overloads: bool,
    /// What a call never means, even if it has the name.
    pub(crate) never_called: &'static [Kind],
    /// To name a method is to call it.
    pub(crate) calls_without_parentheses: bool,
    /// Definitions and imports are statements that run in order, like assignments.
    pub(crate) is_sequential: bool,
    /// An importer does not see a module's private names.
    pub(crate) hides_private: bool,
    /// A project can give methods to the types of its libraries.
    pub(crate) extends_outside_types: bool,
    /// A function can be a class.
    pub(crate) has_prototypes: bool,
    /// `a.b` is `a["b"]`.
    pub(crate) subscripts_members: bool,
    /// Code in `a.b` sees what is in `a`.
    pub(crate) sees_outer_packages: bool,

    /// What an import's path names, if it is in the project.
    pub(crate) module: for<'a> fn(&mut Resolver<'a>, Scope<'a>, &'a str) -> Option<Value<'a>>,
    /// What a name means that no scope has, before the prelude is asked.
    pub(crate) global: for<'a> fn(&mut Resolver<'a>, Scope<'a>, &'a str, Usage) -> Meanings<'a>,
    /// A member of a module or a package that is not among its symbols.
    pub(crate) submodule: for<'a> fn(&mut Resolver<'a>, &Value<'a>, &'a str) -> Option<Value<'a>>,
    /// What a framework passes to a function's parameter of this name.
    pub(crate) injected: for<'a> fn(&mut Resolver<'a>, Scope<'a>, &'a str) -> Option<Value<'a>>,
    /// A quick test before all wildcard imports, and theirs, are searched for a name.
    pub(crate) may_be_imported: fn(&mut Resolver<'_>, &str) -> bool,
    /// The names under which `module` looks for the file, as `Label::Module`.
    pub(crate) module_names: fn(&Unit) -> Vec<String>,
    /// The package that shares a file's top level.
    pub(crate) package: fn(&Unit) -> Option<String>,
    /// A package's name as it is written, with dots between its parts.
    pub(crate) package_name: fn(&str) -> String,
    pub(crate) is_manifest: fn(file_name: &str) -> bool,
    pub(crate) read_manifest: fn(path: &str, text: &str) -> Settings,
}

impl Dialect {
    const PLAIN: Self = Self {
        family: "",
        languages: &[],
        prelude: ("", ""),
        sequence: "",
        constructor: None,
        forwards_through: None,
        has_implicit_this: false,
        has_overloads: false,
        never_called: &[],
        calls_without_parentheses: false,
        is_sequential: false,
        hides_private: false,
        extends_outside_types: false,
        has_prototypes: false,
        subscripts_members: false,
        sees_outer_packages: false,
        module: |_, _, _| None,
        global: |_, _, _, _| Meanings::new(),
        submodule: |_, _, _| None,
        injected: |_, _, _| None,
        may_be_imported: |_, _| true,
        module_names: |_| Vec::new(),
        package: |_| None,
        package_name: str::to_owned,
        is_manifest: |_| false,
        read_manifest: |_, _| Settings::new(),
    };

    pub(crate) fn of_language(language: &str) -> &'static Self {
        DIALECTS.iter().find(|dialect| dialect.languages.contains(&language)).unwrap_or(&&Self::PLAIN)
    }

    pub(crate) fn of_manifest(file_name: &str) -> Option<&'static Self> {
        DIALECTS.iter().copied().find(|dialect| (dialect.is_manifest)(file_name))
    }

    pub(crate) fn prelude_unit(&self) -> Arc<Unit> {
        static UNITS: [OnceLock<Arc<Unit>>; DIALECTS.len() + 1] = [const { OnceLock::new() }; _];
        let index = DIALECTS.iter().position(|it| it.prelude.0 == self.prelude.0).unwrap_or(DIALECTS.len());
        UNITS[index].get_or_init(|| Arc::new(Unit::new(self.prelude.0, self.prelude.1))).clone()
    }
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The root's is empty.
fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// Those that hold the file, from its own to the root.
fn folders(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder(path)), |inner| (!inner.is_empty()).then(|| folder(inner)))
}

/// `None` if it leaves the project.
fn join(folder: &str, relative: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// How many steps two paths have in common.
pub(crate) fn closeness(one: &str, other: &str) -> usize {
    one.split('/').zip(other.split('/')).take_while(|(one, other)| one == other).count()
}
