//! Reading a source file that does not fit on a page.

use super::*;

/// Each class takes 32 lines.
fn classes(count: usize) -> String {
    let body = format!("        # Why.\n{}", "        pass\n".repeat(26));
    (0..count)
        .map(|n| format!("class C{n}(Base):\n    size = 1\n    def run(self,\n            é, first_argument, second_argument):\n{body}\n"))
        .collect()
}

async fn holding(path: &str, content: impl AsRef<[u8]>) -> Harness {
    Harness::builder().with(Files).file(path, content).start().await
}

#[tokio::test]
async fn a_long_file_gives_its_symbols_and_its_beginning() {
    let text = classes(100);
    for content in [text.clone().into_bytes(), utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes)] {
        let shown = read(&mut holding("a.py", content).await, "a.py").await;
        for part in [
            "\n3169-3199 class C99(Base)",
            "\n  3171-3199 def run(self, é, first_argument, second_argument)\n",
            "\n1: class C0(Base):\n",
        ] {
            assert!(shown.contains(part), "no {part:?} in {shown}");
        }
        assert!(shown.ends_with("[The file has 3200 lines. Continue with offset=101.]"), "{shown}");
    }
}

#[tokio::test]
async fn only_the_beginning_counts_as_read() {
    let mut hilt = holding("a.py", classes(100)).await;
    read(&mut hilt, "a.py").await;
    assert_eq!(read(&mut hilt, "a.py").await, "[Unchanged since you last read these lines.]");
    let replace = json!({ "path": "a.py", "content": "a = 1\n" });
    assert_refused(&hilt.call("write", replace.clone()).await, "offset=101 limit=3100");
    for offset in [101, 2101] {
        let page = hilt.call("read", json!({ "path": "a.py", "offset": offset })).await.text;
        assert!(page.starts_with(&format!("{offset}: ")), "{page}");
    }
    assert_done(&hilt.call("write", replace).await);
}

#[tokio::test]
async fn the_outline_loses_detail_to_fit_the_budget() {
    for (count, words) in [(9, "  3-31 method run\n"), (14, "no fields"), (30, "no members"), (500, "No room")] {
        let builder = Harness::builder().with(Files).window(4096).file("a.py", classes(count));
        let shown = read(&mut builder.start().await, "a.py").await;
        assert!(shown.contains(words) && shown.contains("\n1: class C0") && shown.len() <= 2048, "{count}: {shown}");
    }
}

#[tokio::test]
async fn other_files_come_in_pages() {
    let deep = format!("{}f(){}\n{}", "[".repeat(5000), "].a()".repeat(5000), "\n".repeat(3000));
    for (path, content) in
        [("a.py", classes(3)), ("a.txt", classes(100)), ("a.py", "print(1)\n".repeat(3000)), ("a.js", deep)]
    {
        let shown = read(&mut holding(path, content).await, path).await;
        assert!(shown.starts_with("1: ") && !shown.contains("outline"), "{path}: {shown}");
    }
}

#[tokio::test]
async fn a_signature_of_many_lines_takes_one() {
    let text = format!("def f(\n    a,  # First.\n    b,\n):\n{}", "    pass\n".repeat(3000));
    let shown = read(&mut holding("a.py", text).await, "a.py").await;
    assert!(shown.contains("\n1-3004 def f(a, b)\n"), "{shown}");
}
