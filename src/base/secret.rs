//! Keeps a recipe's secrets out of other programs' environments, and masks them in what those
//! programs print.
//!
//! Text that jsetup renders itself needs no search: it is rendered a second time without secrets.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};
use std::process::Command;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};

/// The text that is shown in place of a secret.
pub const MASK: &str = "***";

/// The length of the parts of a secret that are searched for. Programs quote, wrap and shorten what
/// they print, so the whole secret would often be missed.
const PART_BYTES: usize = 6;

thread_local! {
    /// Every part of every secret, in lower case. A shorter secret is one part.
    static PARTS: RefCell<HashSet<Vec<u8>>> = RefCell::default();
    static VARIABLES: RefCell<BTreeSet<String>> = RefCell::default();
}

/// A rendered text that holds a secret, with the form in which it may be shown.
#[derive(Clone)]
pub struct MaskedText {
    pub text: String,
    pub shown: String,
}

/// Adds a secret, or a value that was computed from one, to those that [`masked`] hides.
pub fn remember(value: &str) {
    let encoded = BASE64_STANDARD_NO_PAD.encode(value);
    let encoded = Some(encoded.as_str()).filter(|it| it.len() >= PART_BYTES);
    let lines = value.lines().map(str::trim).chain(encoded);
    // A lone bracket in a secret of many lines tells nothing, and is in every log.
    let is_telling = |line: &&str| line.contains(char::is_alphanumeric) || *line == value.trim();
    for line in lines.filter(|line| !line.is_empty()).filter(is_telling) {
        let line = line.as_bytes().to_ascii_lowercase();
        let parts = line.windows(PART_BYTES.min(line.len()));
        PARTS.with_borrow_mut(|known| known.extend(parts.map(<[u8]>::to_vec)));
    }
}

/// Replaces each stretch of `text` that is part of a remembered secret with [`MASK`].
pub fn masked(text: &str) -> String {
    PARTS.with_borrow(|parts| {
        if parts.is_empty() {
            return text.to_owned();
        }
        let lower = text.as_bytes().to_ascii_lowercase();
        let mut is_hidden = vec![false; lower.len()];
        for length in BTreeSet::from_iter(parts.iter().map(Vec::len)) {
            for (start, part) in lower.windows(length).enumerate() {
                if parts.contains(part) {
                    is_hidden[start..start + length].fill(true);
                }
            }
        }
        let (mut shown, mut was_hidden) = (String::new(), false);
        for (start, character) in text.char_indices() {
            let hides = is_hidden[start..start + character.len_utf8()].contains(&true);
            match (hides, was_hidden) {
                (false, _) => shown.push(character),
                (true, false) => shown.push_str(MASK),
                (true, true) => {}
            }
            was_hidden = hides;
        }
        shown
    })
}

/// Keeps an environment variable from the programs that [`command`] starts.
pub fn withhold_variable(name: &str) {
    VARIABLES.with_borrow_mut(|names| names.insert(name.to_owned()));
}

/// Returns the command for a program on the controller, whose environment has no secret.
pub fn command(program: &str) -> Command {
    let mut command = Command::new(program);
    for name in VARIABLES.with_borrow(Clone::clone) {
        command.env_remove(name);
    }
    command
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_masked_however_a_program_prints_it() {
        assert_eq!(masked("correct horse"), "correct horse");
        remember("correct'horse-bättery");
        remember("{\n  4711\n}\n");
        for (printed, shown) in [
            ("psk=correct'horse-bättery;", "psk=***;"),
            ("+ echo 'correct'\\''horse-bättery'", "+ echo '***\\'***'"),
            ("CORRECT'HOR...", "***..."),
            ("Y29ycmVjdCdob3JzZS1iw6R0dGVyeQ==", "***=="),
            ("{pin: 4711}", "{pin: ***}"),
            ("a horse", "a horse"),
        ] {
            assert_eq!(masked(printed), shown);
        }
    }
}
