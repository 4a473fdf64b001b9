//! Which files are indexed.

use std::{fs, process::Command};

use hilt_index::{Control, Exclusions, Index, MAX_FILE_BYTES};

use crate::{Site, paths};

const CODE: &str = "def run(): pass\n";

#[test]
fn ignored_generated_and_excluded_files_are_left_out_without_git() {
    let left_out = ["node_modules/x/a.js", "build/a.py", "env/lib/a.py", "src/a.gen.py", "vendor/a.py", "notes.txt"];
    let site =
        Site::new(&[(".gitignore", "\u{feff}build/\r\n"), ("src/.gitignore", "*.gen.py"), ("env/pyvenv.cfg", "")]);
    left_out.iter().chain(&["src/a.py", "vendor.py"]).for_each(|path| site.write(path, CODE));
    let excluding =
        |patterns: &[String]| Index::new(&site.root, site.root.join("../store"), Exclusions::new(patterns).unwrap());
    assert_eq!(paths(&mut excluding(&["vendor/".to_owned()])), ["src/a.py", "vendor.py"]);
    assert_eq!(paths(&mut excluding(&["/src/**".to_owned()])), ["vendor.py", "vendor/a.py"]);
}

#[test]
fn a_subfolder_obeys_the_repository_and_what_git_tracks_counts() {
    let site = Site::new(&[("../.gitignore", "out/\n"), ("out/a.py", CODE), ("out/b.py", CODE), ("c.py", CODE)]);
    let git =
        |words: &[&str]| assert!(Command::new("git").args(words).current_dir(&site.root).status().unwrap().success());
    git(&["init", "-q", ".."]);
    let mut index = site.index("store");
    index.watch();
    assert_eq!(paths(&mut index), ["c.py"]);
    git(&["add", "-f", "out/a.py"]);
    assert_eq!(paths(&mut index), ["c.py", "out/a.py"]);
    site.write("../.gitignore", "c.py\n");
    assert_eq!(paths(&mut index), ["out/a.py", "out/b.py"]);
}

#[test]
fn files_that_no_person_wrote_are_named_but_not_parsed() {
    let (bundle, huge) = ("function f(){}".repeat(1000), CODE.repeat(MAX_FILE_BYTES as usize / CODE.len() + 1));
    let site = Site::new(&[("a.min.js", "f()"), ("bundle.js", &bundle), ("huge.py", &huge), ("video.ts", "G\0\0")]);
    let expected = ["a.min.js (minified)", "bundle.js (minified)", "huge.py (too large)", "video.ts (binary)"];
    assert_eq!(paths(&mut site.index("store")), expected);
}

#[test]
fn files_are_read_as_people_save_them() {
    let site = Site::new(&[("bom.py", "\u{feff}# one\r\ndef run():\r\n    pass\r\n")]);
    site.write("latin.py", b"# caf\xe9\ndef run():\n    pass\n");
    site.write(
        "wide.py",
        "\u{feff}# one\ndef run():\n    pass\n".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    let found = |graph: &hilt_index::Graph<'_>| {
        Ok(graph.named("run")?.into_iter().map(|it| (it.lines, it.signature)).collect())
    };
    let found: Vec<_> = site.index("store").read(Control::NONE, None, found).unwrap();
    assert_eq!(found, vec![(2..=3, "def run()".to_owned()); 3]);
}

#[cfg(unix)]
#[test]
fn no_link_is_followed_and_no_pipe_is_opened() {
    let site = Site::new(&[("src/a.py", CODE), ("../outside.py", CODE)]);
    std::os::unix::fs::symlink("..", site.root.join("src/loop")).unwrap();
    std::os::unix::fs::symlink("../outside.py", site.root.join("link.py")).unwrap();
    assert!(Command::new("mkfifo").arg(&*site.root.join("pipe.py")).status().unwrap().success());
    assert_eq!(paths(&mut site.index("store")), ["src/a.py"]);
}

#[test]
fn too_many_files_are_refused_before_any_is_parsed() {
    let site = Site::new(&[("a.py", CODE), ("many/0.py", CODE)]);
    for number in 1..50_000 {
        fs::hard_link(site.root.join(["a.py", "many/0.py"][number % 2]), site.root.join(format!("many/{number}.py")))
            .unwrap();
    }
    let control = Control { report: &|progress| panic!("{progress:?}"), ..Control::NONE };
    let error = site.index("store").read(control, None, |_| Ok(())).unwrap_err().to_string();
    assert!(error.contains("more than 50000 source files") && error.contains("graph.exclude"), "{error}");
}
