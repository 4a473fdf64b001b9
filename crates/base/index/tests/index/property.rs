//! After any history of changes, the index is the one that a fresh build gives.

use std::fs;

use fastrand::Rng;
use hilt_index::Control;

use crate::{Site, changes, dump};

const SEEDS: u64 = 5;
const STEPS: usize = 25;
const FOLDERS: [&str; 3] = ["", "lib/", "app/"];
const STEMS: [&str; 3] = ["a", "b", "c"];

struct Language {
    extension: &'static str,
    /// The file that stands for its folder.
    special_stem: &'static str,
    /// Its path, and its text in two versions.
    manifest: (&'static str, [&'static str; 2]),
    first_lines: &'static [&'static str],
    statements: &'static [&'static str],
}

const LANGUAGES: [Language; 5] = [
    Language {
        extension: "py",
        special_stem: "__init__",
        manifest: ("lib/__init__.py", ["", "from .a import *"]),
        first_lines: &[""],
        statements: &[
            "from {module} import {f}, {T}",
            "from {module} import *",
            "from .{stem} import {f} as {g}",
            "import {module}\n{module}.{f}()",
            "def {f}():\n    return {T}()",
            "def {f}(x: {T}) -> {U}:\n    {g}().{m}()\n    return x.{m}()",
            "class {T}({U}):\n    def {m}(self):\n        self.{n}()",
            "class {T}:\n    def {m}(self) -> '{U}':\n        {f}()",
            "{f}().{m}().{n}()",
        ],
    },
    Language {
        extension: "ts",
        special_stem: "index",
        manifest: (
            "tsconfig.json",
            [
                r#"{"compilerOptions": {"paths": {"@/*": ["./lib/*"]}}}"#,
                r#"{"compilerOptions": {"paths": {"@/*": ["./app/*"]}}}"#,
            ],
        ),
        first_lines: &[""],
        statements: &[
            "import { {f}, {T} } from '{path}';",
            "export * from '{path}';",
            "export { {f} as {g} } from '{path}';",
            "export function {f}(x: {T}): {U} { {g}(x).{m}(); return x.{m}(); }",
            "export class {T} extends {U} { {m}() { this.{n}(); } }",
            "export class {T} { {m}(): {U} { return new {U}(); } }",
            "{f}().{m}().{n}();",
        ],
    },
    Language {
        extension: "rs",
        special_stem: "mod",
        manifest: ("lib.rs", ["mod a; mod b; mod c; mod lib;", "mod a; mod app; pub use a::*;"]),
        first_lines: &["", "pub mod a; pub mod b;"],
        statements: &[
            "pub use crate::{stem}::{{f}, {T}};",
            "use super::{stem}::*;",
            "pub struct {T};",
            "pub fn {f}(x: {T}) -> {U} { crate::{stem}::{g}(x).{m}(); x.{n}() }",
            "impl {T} { pub fn {m}(&self) -> {U} { self.{n}() } }",
            "pub trait {T}Like { fn {m}(&self) {} }",
            "impl {T}Like for {U} {}",
        ],
    },
    Language {
        extension: "go",
        special_stem: "a_test",
        manifest: ("go.mod", ["module shop", "module other"]),
        first_lines: &["package lib", "package app\nimport \"shop/lib\""],
        statements: &[
            "type {T} struct { {U} }",
            "type {T} interface { {m}() {U} }",
            "func (x {T}) {m}() {U} { return x.{n}() }",
            "func {f}(x {T}) {U} { lib.{T}{}.{m}(); return {g}(x).{n}() }",
        ],
    },
    Language {
        extension: "java",
        special_stem: "Cart",
        manifest: ("lib/Base.java", ["package lib; public class Base { void pay() {} }", "package app; class Base {}"]),
        first_lines: &["package lib;", "package app; import lib.*;", "package app; import lib.{T};"],
        statements: &[
            "public class {T} extends {U} { public {U} {m}() { return {n}().{m}(); } }",
            "class {T}User { void {f}({U} x) { x.{m}().{n}(); new {T}(); } }",
            "",
        ],
    },
];

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

/// Few names, so that files keep finding, shadowing and losing each other's.
fn source(random: &mut Rng, language: &Language) -> String {
    let statement = |line| {
        let mut text = pick(random, if line == 0 { language.first_lines } else { language.statements }).to_owned();
        let blanks: [(&str, &[&str]); 9] = [
            ("{module}", &["a", "b", "lib", "lib.a", "lib.c", "app.b"]),
            ("{path}", &["./a", "./b", "../a", "./lib", "./lib/c", "../lib/a", "@/a"]),
            ("{stem}", &STEMS),
            ("{f}", &["load", "make"]),
            ("{g}", &["load", "make"]),
            ("{T}", &["Cart", "Base"]),
            ("{U}", &["Cart", "Base"]),
            ("{m}", &["add", "pay"]),
            ("{n}", &["add", "pay"]),
        ];
        blanks.iter().for_each(|(blank, choices)| text = text.replace(blank, pick(random, choices)));
        text + "\n"
    };
    (0..6).map(statement).collect()
}

fn path(random: &mut Rng, language: &Language) -> String {
    let stem = if random.u8(..5) > 0 { pick(random, &STEMS) } else { language.special_stem };
    format!("{}{stem}.{}", pick(random, &FOLDERS), language.extension)
}

/// Many of these fail, for lack of the file, and then change nothing.
fn change(site: &Site, random: &mut Rng, language: &Language) {
    let (one, other) = (path(random, language), path(random, language));
    let at = |path: &str| site.root.join(path);
    match random.u8(..14) {
        0 => drop(fs::remove_file(at(&one))),
        1 | 2 => drop(fs::rename(at(&one), at(&other))),
        3 => drop(fs::rename(at(pick(random, &["lib", "app", "old"])), at(pick(random, &["lib", "app", "old"])))),
        4 => drop(fs::remove_dir_all(at(pick(random, &["lib", "app", "old"])))),
        5 => site.write(&format!("{}.gitignore", pick(random, &FOLDERS)), pick(random, &["", "", "a.*", "lib/"])),
        6 => site.write(&one, "\0"),
        7 => site.write(language.manifest.0, pick(random, &language.manifest.1)),
        8 => site.write(&one, format!("\n{}", fs::read_to_string(at(&one)).unwrap_or_default())),
        _ => site.write(&one, source(random, language)),
    }
}

#[test]
fn an_update_gives_the_graph_of_a_fresh_build() {
    let mut calls_across_files = 0;
    for seed in 0..std::env::var("HILT_SEEDS").map_or(SEEDS, |seeds| seeds.parse().unwrap()) {
        let (site, random, language) =
            (Site::new(&[]), &mut Rng::with_seed(seed), &LANGUAGES[seed as usize % LANGUAGES.len()]);
        (0..10).for_each(|_| site.write(&path(random, language), source(random, language)));
        site.write(language.manifest.0, language.manifest.1[0]);
        // The first two take turns on one store. The third has its own, and so can rely on its watch throughout.
        let mut indexes = [site.index("shared"), site.index("shared"), site.index("own")];
        indexes[1..].iter_mut().for_each(|index| index.watch());
        for step in 0..STEPS {
            (0..random.u8(1..3)).for_each(|_| change(&site, random, language));
            let mut fresh = site.index("fresh");
            fresh.discard(Control::NONE).unwrap();
            let expected = dump(&mut fresh);
            for which in [random.usize(..2), 2] {
                assert_eq!(dump(&mut indexes[which]), expected, "seed {seed}, step {step}, index {which}");
            }
            let is_across = |row: &&String| {
                let files: Vec<_> = row.split("Some(\"").skip(1).map(|end| end.split(':').next()).collect();
                row.contains(" Call ") && files.len() == 2 && files[0] != files[1]
            };
            calls_across_files += expected.iter().filter(is_across).count();
        }
    }
    assert!(calls_across_files > 20, "only {calls_across_files}");
}

#[test]
fn only_the_files_that_depend_on_a_change_are_resolved_again() {
    let user = "from shop import make\nmake().pay()\n";
    let shop = |made: &str| {
        format!("class Cart:\n  def pay(self): pass\nclass Bag:\n  def pay(self): pass\ndef make() -> {made}: pass\n")
    };
    let site = Site::new(&[("shop.py", &shop("Cart")), ("user.py", user), ("other.py", "def idle(): pass\n")]);
    let mut index = site.index("store");
    let mut counts = || {
        let changes = changes(&mut index);
        (changes.parsed, changes.resolved, changes.removed)
    };
    assert_eq!(counts(), (3, 3, 0));
    site.write("user.py", user);
    assert_eq!(counts(), (0, 0, 0));
    site.write("shop.py", shop("Bag"));
    assert_eq!(counts(), (1, 2, 0));
    fs::remove_file(site.root.join("other.py")).unwrap();
    assert_eq!(counts(), (0, 0, 1));
}
