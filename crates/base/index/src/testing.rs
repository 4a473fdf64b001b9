//! Tells tests from other code.

use hilt_syntax::Declaration;

const TEST_FOLDERS: [&str; 6] = ["test", "tests", "spec", "__tests__", "testdata", "e2e"];

pub fn is_test_file(path: &str) -> bool {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    folders.split('/').any(|folder| TEST_FOLDERS.contains(&folder) || folder.ends_with(".Tests"))
        || ["tests", "conftest"].contains(&stem)
        || stem.starts_with("test_")
        || ["_test", "_tests", "_spec", ".test", ".spec", "Test", "Tests"].iter().any(|end| stem.ends_with(end))
}

/// A function that only its name makes a test is one only where a runner looks for it.
pub(crate) fn is_test(found: &Declaration<'_>, path: &str, language: &str) -> bool {
    let is_by_name = matches!(language, "python" | "php" | "ruby") && found.name.starts_with("test");
    found.is_test && (!is_by_name || is_test_file(path) || path.rsplit('/').next() == Some("test.py"))
}
