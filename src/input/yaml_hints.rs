//! Recognizes common mistakes in YAML that was typed or pasted from a web page, and says how to
//! correct them.

use super::{Node, Place};
use crate::base::error::{Error, Result};

const SMART_QUOTES: [char; 6] = ['“', '”', '‘', '’', '„', '«'];
const SMART_QUOTES_HELP: &str =
    "replace the curly quotes with straight ones; to keep them, put straight ones around";
const ODD_SPACES: [char; 6] = [
    '\u{a0}', '\u{2003}', '\u{200b}', '\u{202f}', '\u{3000}', '\u{feff}',
];
const ODD_SPACES_HELP: &str =
    "retype the spaces on this line; text copied from a web page often has non-breaking ones";
const TEMPLATE_HELP: &str = "put the whole value in quotes, as in \"{{ room }}\"; `{{ }}` is rendered in the \
    steps of a `version: 2` recipe, and otherwise only in `template` files";

/// Returns the error for a list or a map that stands where a key should.
pub fn not_a_key(key: &Node) -> Error {
    match key.is_map() && key.place.line_text().contains("{{") {
        true => (key
            .place
            .error("without quotes, YAML reads `{{` as the start of a map"))
        .help(TEMPLATE_HELP),
        false => (key.place.error("a key must be a word"))
            .help("quote a value that starts with `{` or `[`"),
    }
}

/// Returns advice for a YAML syntax error, from the line at fault and the parser's message.
pub fn syntax_help(line: &str, complaint: &str) -> &'static str {
    if line.trim_start().starts_with("```") {
        "remove the Markdown fence (```) that was copied with the recipe"
    } else if line.contains(": >") {
        "a value that starts with `>` goes in quotes, as in \">=35.1\""
    } else if line.contains('\t') || complaint.contains("tab") {
        "indent with spaces: YAML allows no tab there"
    } else if line.contains(SMART_QUOTES) {
        SMART_QUOTES_HELP
    } else if line.contains(ODD_SPACES) {
        ODD_SPACES_HELP
    } else if line.contains("{{") || line.contains("{%") {
        TEMPLATE_HELP
    } else {
        "check the indentation and the brackets, and quote a value that holds `: ` or starts with a sign"
    }
}

/// Rejects an unquoted value that starts with a curly quote, or has a non-breaking or invisible
/// space where a plain one was meant. Such text is valid YAML, but is almost always a mistake from
/// pasting.
pub fn check_unquoted(text: &str, place: &Place) -> Result<()> {
    if text.starts_with(SMART_QUOTES) {
        return Err(place
            .error("curly quotes do not quote in YAML")
            .help(SMART_QUOTES_HELP));
    }
    let odd_after = |sign| {
        text.split(sign)
            .skip(1)
            .any(|rest| rest.starts_with(ODD_SPACES))
    };
    if text.trim_matches(ODD_SPACES) != text || odd_after(':') || odd_after('-') {
        return Err(place
            .error("a non-breaking or invisible space is not a space in YAML")
            .help(ODD_SPACES_HELP));
    }
    Ok(())
}
