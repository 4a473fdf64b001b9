use crate::{ask, assert_says, shop};

#[tokio::test]
async fn a_use_in_a_large_or_minified_file_or_a_script_keeps_a_function_alive() {
    let builder = shop().file("lib.py", "def _for_large(): pass\ndef _for_min(): pass\ndef _for_script(): pass\n");
    let builder = builder.file("large.py", format!("{}_for_large()\n", "# filler\n".repeat(240_000)));
    let builder = builder.file("a.min.js", "_for_min()").file("bin/run", "#!/usr/bin/env python3\n_for_script()\n");
    let mut harness = builder.file("NOTES", "_forgotten").file("node_modules/x", "#!\n_forgotten").start().await;
    assert_says(&ask(&mut harness, "dead_code", "").await, &["Dead code (1)", "_forgotten"]);
}
