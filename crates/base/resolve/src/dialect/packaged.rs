//! The languages in which each file names the package that it adds to, so that no path matters.

use hilt_syntax::facts::{Binding, Kind, Usage};

use super::Dialect;
use crate::{
    handles::Scope,
    keys::Label,
    names::{Meaning, Meanings, View},
    resolver::Resolver,
    value::Value,
};

const STANDARD_PACKAGES: &[&str] = &["java", "kotlin", "scala", "System", "std"];
const GLOBAL_USINGS: &str = "global usings";

pub(super) const PACKAGED: Dialect =
    Dialect { package: |_| Some(String::new()), global: root_package, submodule: within_prelude, ..Dialect::PLAIN };

pub(super) const JAVA: Dialect = Dialect {
    family: "jvm",
    languages: &["java"],
    prelude: ("Prelude.java", include_str!("../../preludes/java.txt")),
    has_implicit_this: true,
    has_overloads: true,
    never_called: &[Kind::Variable, Kind::Field],
    ..PACKAGED
};

pub(super) const KOTLIN: Dialect = Dialect {
    languages: &["kotlin"],
    prelude: ("Prelude.kt", include_str!("../../preludes/kotlin.txt")),
    constructor: Some("constructor"),
    extends_outside_types: true,
    never_called: &[],
    ..JAVA
};

pub(super) const SCALA: Dialect = Dialect {
    languages: &["scala"],
    prelude: ("Prelude.scala", include_str!("../../preludes/scala.txt")),
    never_called: &[],
    calls_without_parentheses: true,
    extends_outside_types: true,
    ..JAVA
};

pub(super) const CSHARP: Dialect = Dialect {
    family: "csharp",
    languages: &["csharp"],
    prelude: ("Prelude.cs", include_str!("../../preludes/csharp.txt")),
    has_implicit_this: true,
    has_overloads: true,
    sees_outer_packages: true,
    extends_outside_types: true,
    global: globally_used,
    module_names: |unit| {
        let has_any = unit.facts.scopes[0].wildcards.iter().any(|&(_, binding)| binding == Binding::Export);
        has_any.then(|| GLOBAL_USINGS.to_owned()).into_iter().collect()
    },
    ..PACKAGED
};

pub(super) const PHP: Dialect = Dialect {
    family: "php",
    languages: &["php"],
    constructor: Some("__construct"),
    module: |_, _, _| Some(Value::Package("".into())),
    never_called: &[Kind::Variable, Kind::Field],
    package_name: |name| name.replace('\\', "."),
    ..PACKAGED
};

pub(super) const RUBY: Dialect = Dialect {
    family: "ruby",
    languages: &["ruby"],
    constructor: Some("initialize"),
    has_implicit_this: true,
    calls_without_parentheses: true,
    sees_outer_packages: true,
    package_name: |name| name.trim_start_matches("::").replace("::", "."),
    module: |resolver, from, name| {
        let path = super::join(super::folder(from.file.path()), name.trim_end_matches(".rb"))?;
        Some(Value::Module(resolver.file(&format!("{path}.rb"))?.top()))
    },
    // Whatever includes a module, or evaluates a block, may have the method.
    global: |_, _, name, _| {
        name.starts_with(char::is_lowercase).then_some(Meaning::Value(Value::Unknown)).into_iter().collect()
    },
    ..PACKAGED
};

pub(super) const CLOJURE: Dialect = Dialect {
    family: "clojure",
    languages: &["clojure"],
    module: |resolver, from, name| package(resolver, from, name),
    ..PACKAGED
};

fn package<'a>(resolver: &mut Resolver<'a>, from: Scope<'a>, name: &str) -> Option<Value<'a>> {
    resolver.exists(Label::Package { family: from.file.dialect.family, name }).then(|| Value::Package(name.into()))
}

fn root_package<'a>(resolver: &mut Resolver<'a>, from: Scope<'a>, name: &'a str, usage: Usage) -> Meanings<'a> {
    let standard = STANDARD_PACKAGES.contains(&name).then(|| Value::Module(resolver.prelude(from.file.dialect)));
    let may_be_package = !matches!(usage, Usage::Callee(_) | Usage::Type);
    standard
        .or_else(|| package(resolver, from, name))
        .filter(|_| may_be_package)
        .map(Meaning::Value)
        .into_iter()
        .collect()
}

/// The prelude has all of the standard library's packages in one.
fn within_prelude<'a>(_: &mut Resolver<'a>, module: &Value<'a>, name: &'a str) -> Option<Value<'a>> {
    let is_prelude = matches!(module, Value::Module(scope) if scope.file.id.is_none());
    (is_prelude
        && matches!(name, "util" | "function" | "stream" | "concurrent" | "atomic" | "collection" | "collections"))
    .then(|| module.clone())
}

fn globally_used<'a>(resolver: &mut Resolver<'a>, from: Scope<'a>, name: &'a str, usage: Usage) -> Meanings<'a> {
    // The first name of a `using` is a root package, and asking the usings for it would never end.
    let is_in_using = from.parent().is_none() && usage == Usage::Qualifier;
    let files = if is_in_using {
        Vec::new()
    } else {
        resolver.labelled(Label::Module { family: CSHARP.family, name: GLOBAL_USINGS })
    };
    let mut found = files.into_iter().map(|file| resolver.wildcard_member(file.top(), name, usage, View::Outside));
    found.find(|found| !found.is_empty()).unwrap_or_else(|| root_package(resolver, from, name, usage))
}
