//! The syntax check: what it refuses, what it lets through, and how a model gets past it.

use hilt_testkit::{call, calls};

use super::*;

/// A file's name and valid text, a change that breaks it, and what the model is told.
#[rustfmt::skip]
const MISTAKES: &[(&str, &str, [&str; 2], &str)] = &[
    ("a.rs", "fn f() {\n    let a = 1;\n    g(a);\n}\n", ["1;", "1"], "a.rs:2:14: something is missing before `g`, such as `;`\n2:     let a = 1\n"),
    ("a.go", "package a\n\nfunc f() {\n\tg(1)\n}\n", ["(1)", "(1"], "a.go:4:5: missing `)`"),
    ("a.js", "const é = [<b>x</b>, 2];\n", ["2]", "2"], "a.js:1:11: `[` is never closed"),
    ("a.ts", "let a: number = f(1);\n", ["(1)", "(1))"], "`)` has nothing to close"),
    ("a.tsx", "const a = <p>{b as string}</p>;\n", ["string}", "string"], "a.tsx:1:"),
    ("A.java", "class A {\n  void f() {\n    if (a) {\n      g();\n    }\n  }\n}\n", ["    }\n", ""], "A.java:3:12: `{` is never closed"),
    ("a.cs", "class A {\n  int F() { return 1; }\n}\n", ["1;", "1"], "a.cs:2:21: missing `;`"),
    ("a.kt", "fun f() {\n    g(1)\n}\n", ["}\n", ""], "a.kt:1:9: `{` is never closed"),
    ("a.scala", "object A {\n  def f = 1\n}\n", ["}\n", "}\n}\n"], "a.scala:4:1: `}` has nothing to close"),
    ("a.php", "<p><?php\n$a = 1;\necho $a;\n?></p>\n", ["1;", "1"], "a.php:3:1: expected `,` or `;`, found `echo`"),
    ("a.clj", "(defn f [a]\n  (inc a))\n", ["a))", "a)"], "a.clj:1:1: `(` is never closed"),
    ("a.rb", "class A\n  def f\n    1\n  end\nend\n", ["  end\n", ""], "a.rb:2:3: this block is never closed"),
    ("Rakefile", "task :a do\n  sh 'a'\nend\n", ["end\n", "end\nend\n"], "Rakefile:4:1: `end` belongs to nothing"),
    ("a.vue", "<template><p>(</p></template>\n<script lang=\"ts\">\nlet a: A = f(1)\n</script>\n", ["(1)", "(1"], "a.vue:3:"),
    ("a.c", "int f(void) {\n  int a = 1;\n  return a;\n}\n", ["1;", "1"], "a.c:2:12: missing `;`"),
    ("a.c", "#ifdef A\nint a;\n#endif\n", ["#endif\n", ""], "a.c:1:1: `#endif` is missing"),
    ("a.h", "API(int) f(char a[2]);\n", ["2]", "2"], "a.h:1:20: expected `]` for the `[` of line 1, found `)`"),
    ("a.cpp", "auto a = R\"x(\")x\" \"b\";\n", ["b\"", "b"], "a.cpp:1:19: `\"` is not closed on its line"),
    ("a.sh", "for a do\n  if b; then\n    c\n  fi\ndone\n", ["  fi\n", ""], "expected `fi` for the `if` of line 2, found `done`"),
    ("a.sh", "case $a in\n  b) c ;;\n  d) e ;;\nesac\n", ["c ;;", "c"], "a.sh:3:4: expected `;;` or `esac`"),
    ("a.sh", "if a; then\n  b\nfi\n", ["  b", "  # b"], "a.sh:3:1: expected a command before `fi`"),
    ("a.sh", "cat <<'END'\nit's\nEND\n", ["\nEND", "\n  END"], "a.sh:1:5: the here-document never ends"),
    ("run", "#!/usr/bin/env bash\necho \"$(date)\"\n", [")\"", ")"], "run:2:6: `\"` is never closed"),
    ("run", "#!/usr/bin/python3.12\nif a:\n    b\n", ["a:", "a"], "run:3:5: unexpected indentation of 4"),
    ("a.py", "def f():\n    a\n    b\n", ["    b", "  b"], "a.py:3:3: an indentation of 2 matches no outer block"),
    ("a.py", "def f():\n    a\n", ["    a", "a"], "a.py:1:8: expected an indented block"),
    ("a.py", "if a:\n\tb\n\tc\n", ["\tc", "        c"], "a.py:3:9: the indentation mixes tabs and spaces"),
    ("a.py", "def f():\n    a\n    return a\n", ["    return", "return"], "a.py:3:1: at this indentation, `return`"),
    ("a.py", "try:\n    a\nfinally:\n    b\n", ["finally:\n    b", "b"], "a.py:1:1: expected `except` or `finally`"),
    ("a.py", "a = f(1,\n      2)\nb = 1\n", ["2)", "2"], "a.py:1:6: `(` is never closed"),
    ("a.py", "a = {1: 2, 3: 4}\n", ["2,", "2"], "a.py:1:"),
];

/// Valid, although a grammar or a careless scanner says otherwise.
const VALID: &[(&str, &str)] = &[
    ("a.c", "API int WINAPI f(void) {\n#if A\n  if (a) {\n#else\n  if (b) {\n#endif\n    each(x, y) g('}');\n  }\n}\n"),
    ("a.h", "#define OPEN { \\\n  (\n#if 0\nit's {\n#endif\nBEGIN_DECLS\nstatic int a = 1'000; // don't\n"),
    ("a.js", "// @flow\nfunction f(a: ?number): %checks { return !!a; }\n"),
    ("a.ts", "export type * from 'a';\ninterface B<in out T> {\n  (a: T): import('c').D<T>[]\n  <U>(a: U): T\n}\n"),
    ("a.rs", "fn f<T>(a: A) where (): B<T> {\n    let A {\n        #[cfg(b)]\n        b,\n    } = a;\n}\n"),
    ("a.kt", "class Cat { fun speak() {} }\nobject A { val x = 1 }\n"),
    ("a.kt", "class A\n@Inject\nconstructor(val b: B) {\n    val dynamic = 1\n}\n"),
    ("a.sh", "#!/bin/zsh\nfor a (b c) { print $a }\n"),
    ("a.sh", "a=(done # it's\n)\n[[ $a =~ ^(b|c)$ ]] && echo $((1 << 2)) ${#a} $(case é in b) c;; esac)\nf() { :; }\n"),
    ("a.py", "{% if cookiecutter.cli %}\nimport {{ cookiecutter.name }}\n{% endif %}\n"),
    ("a.py", "\u{feff}def f():\r\n    a = f\"{b[\"#\"]:#>{c}} {{\" \\\r\n  'd'\r\n # e\r\n    return '''\r\n)'''\r\n"),
    ("a.vue", "<template><p>{{ a }}</p></template>\n<style>p { color: red }</style>\n"),
    ("a.txt", "fn f( {\n"),
];

fn change(path: &str, old: &str, new: &str) -> Value {
    json!({ "path": path, "old_text": old, "new_text": new })
}

fn create(path: &str, content: &str) -> Value {
    json!({ "path": path, "content": content })
}

async fn holding(path: &str, content: &str) -> Harness {
    Harness::builder().with(Files).file(path, content).start().await
}

#[tokio::test]
async fn a_mistake_is_refused_with_its_place_in_every_language() {
    let mut wrong = Vec::new();
    for (path, valid, [old, new], told) in MISTAKES {
        let mut hilt = Harness::builder().with(Files).start().await;
        assert_done(&hilt.call("write", create(path, valid)).await);
        for (tool, input) in [("edit", change(path, old, new)), ("write", create(path, &valid.replace(old, new)))] {
            let result = hilt.call(tool, input).await;
            if !(result.is_error && result.text.contains(told) && hilt.read(path) == valid.as_bytes()) {
                wrong.push(format!("expected {told:?} in {:?}", result.text));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[tokio::test]
async fn valid_code_that_is_hard_to_parse_is_written() {
    for (path, content) in VALID {
        assert_done(&Harness::builder().with(Files).start().await.call("write", create(path, content)).await);
    }
}

#[tokio::test]
async fn a_patch_is_refused_whole_and_goes_through_when_repeated() {
    let mut hilt = holding("a.py", "a = 1\n").await;
    let input = patch(
        "*** Add File: fine.py\n+b = 2\n*** Update File: a.py\n@@\n-a = 1\n+a = (1\n*** Add File: new.js\n+f(1));",
    );
    let refused = hilt.call("apply_patch", input.clone()).await;
    for words in ["Nothing was changed", "a.py:1:5", "new.js:1:5", "repeat this call unchanged"] {
        assert_refused(&refused, words);
    }
    assert!(!hilt.path("fine.py").exists() && !hilt.path("new.js").exists() && hilt.read("a.py") == b"a = 1\n");
    assert_done(&hilt.call("apply_patch", input).await);
    assert_eq!((hilt.read("a.py"), hilt.read("fine.py")), (b"a = (1\n".into(), b"b = 2\n".into()));
}

#[tokio::test]
async fn a_repeat_counts_only_once_the_refusal_was_seen_and_only_once() {
    let mut hilt = holding("a.py", "a = 1\nb = 2\n").await;
    let (bad, good) = (change("a.py", "a = 1", "a = (1"), change("a.py", "b = 2", "b = 3"));
    // The second is prepared twice, as it waits for the first.
    hilt.run([calls([("edit", good), ("edit", bad.clone()), ("edit", bad.clone())]), say("Hm.")]).await;
    assert_eq!(hilt.read("a.py"), b"a = 1\nb = 3\n");
    assert_refused(&hilt.call("edit", change("a.py", "a = 1", "a = [1")).await, "a.py:1:5");

    hilt.run([call("edit", bad.clone()), call("edit", change("a.py", "(1", "1")), say("Done.")]).await;
    assert!(hilt.results().iter().rev().take(2).all(|result| !result.is_error));
    assert_refused(&hilt.call("edit", bad).await, "a.py:1:5");
}

#[tokio::test]
async fn a_broken_file_can_be_changed_but_not_broken_further() {
    let mut hilt = holding("a.rs", "fn a() {\n    let = 1;\n}\n\nfn b() {\n    let c = 2;\n    d(c);\n}\n").await;
    assert_done(&hilt.call("edit", change("a.rs", "fn a", "use e;\n\nfn a")).await);
    assert_done(&hilt.call("edit", change("a.rs", "= 1", "= 3")).await);
    let refused = hilt.call("edit", change("a.rs", "2;", "2")).await;
    assert_refused(&refused, "a.rs:8:14:");
    assert!(!refused.text.contains("let = "), "{}", refused.text);
    assert_done(
        &hilt.call("apply_patch", patch("*** Update File: a.rs\n*** Move to: b.rs\n@@\n-use e;\n+use f;")).await,
    );
}

#[tokio::test]
async fn conflicts_are_resolved_one_at_a_time() {
    let conflict = |name: &str| format!("<<<<<<< HEAD\nif {name}:\n=======\nif not {name}:\n>>>>>>> other\n");
    let mut hilt = holding("a.py", &format!("{}    c\n{}    d\n", conflict("a"), conflict("b"))).await;
    assert_done(&hilt.call("edit", change("a.py", &conflict("a"), "if a:\n")).await);
    assert_done(&hilt.call("edit", change("a.py", &conflict("b"), "if b:\n")).await);
    assert_refused(&hilt.call("edit", change("a.py", "if b:\n", &conflict("b"))).await, "a.py:");
}

#[tokio::test]
async fn a_mistake_deep_in_a_long_file_is_found_at_its_line() {
    let methods: String = (0..3000).map(|n| format!("  int m{n}() {{\n    return {n};\n  }}\n\n")).collect();
    let mut hilt = holding("A.java", &format!("class A {{\n{methods}}}\n")).await;
    assert_done(&hilt.call("edit", change("A.java", "return 1000;", "return -1;")).await);
    assert_refused(&hilt.call("edit", change("A.java", "return 2000;", "return 2000")).await, "A.java:8003:16");
    assert_refused(&hilt.call("edit", change("A.java", "return 2000;\n  }", "return 2000;")).await, "A.java:8002:15");
}

#[tokio::test]
async fn text_that_takes_too_much_work_is_let_through() {
    let mut hilt = Harness::builder().with(Files).start().await;
    assert_done(&hilt.call("write", create("a.js", &"/* ".repeat(100_000))).await);
    assert_done(&hilt.call("write", create("a.sh", &"\"$(".repeat(100_000))).await);
    assert_done(&hilt.call("write", create("A.java", &"a<".repeat(2000))).await);
    assert_done(&hilt.call("write", create("a.go", &")\n".repeat(3 << 20))).await);
}

#[tokio::test]
async fn the_check_can_be_turned_off() {
    let mut hilt = Harness::builder().with(Files).settings(json!({ "syntax_check": false })).start().await;
    assert_done(&hilt.call("write", create("a.py", "a = (\n")).await);
}
