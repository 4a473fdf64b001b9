//! The servers that hilt knows, and the protocol's names for languages.

use crate::root::Rule;

pub(crate) struct Row {
    pub(crate) id: &'static str,
    /// Here and below, the words are separated by spaces.
    pub(crate) command: &'static str,
    pub(crate) extensions: &'static str,
    pub(crate) markers: &'static str,
    pub(crate) rule: Rule,
    pub(crate) install: &'static str,
}

#[rustfmt::skip]
pub(crate) const BUILT_IN: [Row; 9] = [
    Row { id: "rust", command: "rust-analyzer", extensions: "rs",
        markers: "Cargo.toml rust-project.json", rule: Rule::Cargo,
        install: "`rustup component add rust-analyzer rust-src`" },
    Row { id: "typescript", command: "typescript-language-server --stdio", extensions: "ts tsx mts cts js jsx mjs cjs",
        markers: "package.json tsconfig.json jsconfig.json", rule: Rule::UnlessDeno,
        install: "`npm install -g typescript-language-server typescript`" },
    Row { id: "pyright", command: "pyright-langserver --stdio", extensions: "py pyi",
        markers: "pyrightconfig.json pyproject.toml setup.py setup.cfg requirements.txt Pipfile", rule: Rule::Nearest,
        install: "`npm install -g pyright`" },
    Row { id: "clojure-lsp", command: "clojure-lsp", extensions: "clj cljs cljc edn bb",
        markers: "deps.edn project.clj shadow-cljs.edn bb.edn .clj-kondo", rule: Rule::Nearest,
        install: "your package manager" },
    Row { id: "gopls", command: "gopls", extensions: "go",
        markers: "go.work go.mod", rule: Rule::Ranked,
        install: "`go install golang.org/x/tools/gopls@latest`" },
    Row { id: "jdtls", command: "jdtls", extensions: "java",
        markers: "settings.gradle settings.gradle.kts pom.xml build.gradle build.gradle.kts", rule: Rule::Ranked,
        install: "your package manager" },
    Row { id: "clangd", command: "clangd", extensions: "c cc cpp cxx h hh hpp hxx m mm",
        markers: "compile_commands.json compile_flags.txt CMakeLists.txt meson.build Makefile", rule: Rule::Ranked,
        install: "your package manager" },
    Row { id: "ruby-lsp", command: "ruby-lsp", extensions: "rb rake gemspec",
        markers: "Gemfile Rakefile", rule: Rule::Ranked,
        install: "`gem install ruby-lsp`" },
    Row { id: "bash-language-server", command: "bash-language-server start", extensions: "sh bash",
        markers: "", rule: Rule::Parent,
        install: "`npm install -g bash-language-server`" },
];

/// Most languages that are not listed are named like their extension.
pub(crate) fn language_id(extension: &str) -> &str {
    match extension {
        "rs" => "rust",
        "ts" | "mts" | "cts" => "typescript",
        "tsx" => "typescriptreact",
        "js" | "mjs" | "cjs" => "javascript",
        "jsx" => "javascriptreact",
        "py" | "pyi" => "python",
        "clj" | "cljs" | "cljc" | "edn" | "bb" => "clojure",
        "h" => "c",
        "cc" | "cxx" | "hh" | "hpp" | "hxx" => "cpp",
        "m" => "objective-c",
        "mm" => "objective-cpp",
        "rb" | "rake" | "gemspec" => "ruby",
        "sh" | "bash" => "shellscript",
        "cs" => "csharp",
        "kt" | "kts" => "kotlin",
        "ex" | "exs" => "elixir",
        "hs" => "haskell",
        "ml" | "mli" => "ocaml",
        other => other,
    }
}
