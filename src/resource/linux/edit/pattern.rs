//! The regular expression that picks the lines of an edit.

use regex::bytes::{Regex, RegexBuilder};

/// A regular expression that is searched for in each line, without the line's end. It matches
/// bytes, so that it works on a file in any encoding that extends ASCII.
#[derive(Debug, Clone)]
pub struct Pattern(Regex);

impl Pattern {
    pub fn new(expression: &str) -> Result<Self, regex::Error> {
        let regex = RegexBuilder::new(expression).unicode(false).build();
        regex.map(Self)
    }

    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }

    pub fn matches(&self, text: &[u8]) -> bool {
        self.0.is_match(text)
    }
}
