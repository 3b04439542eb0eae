//! Keeps generated files in step with what they are generated from.

/// Asserts that a committed file equals the generated text. With `UPDATE_EXPECTED` set, the file is
/// rewritten first. Tests run in the root of the repository, where `path` starts.
pub fn assert_current(path: &str, generated: &str) {
    if std::env::var_os("UPDATE_EXPECTED").is_some() {
        std::fs::write(path, generated).unwrap();
    }
    let committed = std::fs::read_to_string(path).unwrap_or_default();
    assert!(
        committed == generated,
        "{path} is stale: run `UPDATE_EXPECTED=1 cargo test --lib`"
    );
}
