//! The table of languages.

use std::{hash::BuildHasher, sync::OnceLock};

use crate::query::Query;

pub struct Language {
    pub name: &'static str,
    extensions: &'static [&'static str],
    pub(crate) grammar: fn() -> tree_sitter::Language,
    /// Of two rules that fit a node, the earlier wins. A language with no queries is only checked.
    pub(crate) queries: &'static [&'static str],
}

pub(crate) const LANGUAGES: &[Language] = &[
    Language { name: "bash", extensions: &["sh", "bash"], grammar: || tree_sitter_bash::LANGUAGE.into(), queries: &[] },
    #[cfg(feature = "c")]
    Language {
        name: "c",
        extensions: &["c", "h"],
        grammar: || tree_sitter_c::LANGUAGE.into(),
        queries: &[include_str!("../queries/c.scm")],
    },
    #[cfg(feature = "clojure")]
    Language {
        name: "clojure",
        extensions: &["clj", "cljs", "cljc", "edn", "bb"],
        grammar: || tree_sitter_clojure_orchard::LANGUAGE.into(),
        queries: &[include_str!("../queries/clojure.scm")],
    },
    #[cfg(feature = "cpp")]
    Language {
        name: "cpp",
        extensions: &["cpp", "cc", "cxx", "c++", "hpp", "hh", "hxx", "h++"],
        grammar: || tree_sitter_cpp::LANGUAGE.into(),
        queries: &[include_str!("../queries/cpp.scm"), include_str!("../queries/c.scm")],
    },
    #[cfg(feature = "csharp")]
    Language {
        name: "csharp",
        extensions: &["cs"],
        grammar: || tree_sitter_c_sharp::LANGUAGE.into(),
        queries: &[include_str!("../queries/csharp.scm")],
    },
    #[cfg(feature = "go")]
    Language {
        name: "go",
        extensions: &["go"],
        grammar: || tree_sitter_go::LANGUAGE.into(),
        queries: &[include_str!("../queries/go.scm")],
    },
    #[cfg(feature = "java")]
    Language {
        name: "java",
        extensions: &["java"],
        grammar: || tree_sitter_java::LANGUAGE.into(),
        queries: &[include_str!("../queries/java.scm")],
    },
    #[cfg(feature = "javascript")]
    Language {
        name: "javascript",
        extensions: &["js", "jsx", "mjs", "cjs"],
        grammar: || tree_sitter_javascript::LANGUAGE.into(),
        queries: &[include_str!("../queries/javascript.scm")],
    },
    #[cfg(feature = "kotlin")]
    Language {
        name: "kotlin",
        extensions: &["kt", "kts"],
        grammar: || tree_sitter_kotlin_ng::LANGUAGE.into(),
        queries: &[include_str!("../queries/kotlin.scm")],
    },
    #[cfg(feature = "php")]
    Language {
        name: "php",
        extensions: &["php"],
        grammar: || tree_sitter_php::LANGUAGE_PHP.into(),
        queries: &[include_str!("../queries/php.scm")],
    },
    #[cfg(feature = "python")]
    Language {
        name: "python",
        extensions: &["py", "pyi", "pyw"],
        grammar: || tree_sitter_python::LANGUAGE.into(),
        queries: &[include_str!("../queries/python.scm")],
    },
    #[cfg(feature = "ruby")]
    Language {
        name: "ruby",
        extensions: &["rb", "rake", "gemspec"],
        grammar: || tree_sitter_ruby::LANGUAGE.into(),
        queries: &[include_str!("../queries/ruby.scm")],
    },
    #[cfg(feature = "rust")]
    Language {
        name: "rust",
        extensions: &["rs"],
        grammar: || tree_sitter_rust::LANGUAGE.into(),
        queries: &[include_str!("../queries/rust.scm")],
    },
    #[cfg(feature = "scala")]
    Language {
        name: "scala",
        extensions: &["scala", "sc"],
        grammar: || tree_sitter_scala::LANGUAGE.into(),
        queries: &[include_str!("../queries/scala.scm")],
    },
    #[cfg(feature = "typescript")]
    Language {
        name: "tsx",
        extensions: &["tsx"],
        grammar: || tree_sitter_typescript::LANGUAGE_TSX.into(),
        queries: &[include_str!("../queries/typescript.scm"), include_str!("../queries/javascript.scm")],
    },
    #[cfg(feature = "typescript")]
    Language {
        name: "typescript",
        extensions: &["ts", "mts", "cts"],
        grammar: || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
        queries: &[include_str!("../queries/typescript.scm"), include_str!("../queries/javascript.scm")],
    },
];

impl Language {
    pub fn named(name: &str) -> Option<&'static Self> {
        LANGUAGES.iter().find(|language| language.name == name)
    }

    pub(crate) fn with_extension(extension: &str) -> Option<&'static Self> {
        LANGUAGES.iter().find(|language| language.extensions.iter().any(|ours| ours.eq_ignore_ascii_case(extension)))
    }

    /// Changes with any query.
    pub fn fingerprint() -> u64 {
        rustc_hash::FxBuildHasher.hash_one(LANGUAGES.iter().map(|it| (it.name, it.queries)).collect::<Vec<_>>())
    }

    /// A test shows that all queries can be read.
    pub(crate) fn query(&self) -> Option<&'static Query> {
        static QUERIES: [OnceLock<Option<Query>>; LANGUAGES.len()] = [const { OnceLock::new() }; _];
        let index = LANGUAGES.iter().position(|language| language.name == self.name && self.is_mapped())?;
        QUERIES[index].get_or_init(|| Query::new(&(self.grammar)(), self.queries).ok()).as_ref()
    }

    pub(crate) fn is_mapped(&self) -> bool {
        !self.queries.is_empty()
    }
}
