//! Decodes users' text files, and makes text safe to show on a terminal.

mod credentials;
mod progress_bar;
mod wrap;

pub use credentials::without_url_passwords;
pub use progress_bar::{last_state, without_redraws};
pub use wrap::wrapping;

/// Reads UTF-8 or UTF-16, with or without a byte order mark, and turns CRLF into LF.
pub fn decode(bytes: &[u8]) -> String {
    let (text, _, _) = encoding_of(bytes).decode(bytes);
    text.replace("\r\n", "\n")
}

/// Detects the encoding of a file from its first bytes.
pub fn encoding_of(start: &[u8]) -> &'static encoding_rs::Encoding {
    match (encoding_rs::Encoding::for_bom(start), start) {
        (Some((encoding, _)), _) => encoding,
        (None, [1..=255, 0, 1..=255, 0, ..]) => encoding_rs::UTF_16LE,
        (None, [0, 1..=255, 0, 1..=255, ..]) => encoding_rs::UTF_16BE,
        (None, _) => encoding_rs::UTF_8,
    }
}

/// Makes text safe to print on a terminal. It drops ANSI escape sequences, and replaces control
/// characters and bidirectional overrides with U+FFFD. Newlines and tabs stay.
pub fn printable(text: &str) -> String {
    console::strip_ansi_codes(text)
        .replace("\r\n", "\n")
        .chars()
        .map(|c| match c {
            '\n' | '\t' => c,
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => '\u{fffd}',
            c if c.is_control() => '\u{fffd}',
            c => c,
        })
        .collect()
}

/// Makes text [`printable`] and puts it on one line, as a table's cell needs.
pub fn one_line(text: &str) -> String {
    printable(text).replace(['\n', '\t'], " ")
}

/// Replaces control and invisible characters with visible escapes, so that the user sees all that
/// the text holds. Newlines and tabs stay.
pub fn escaped(text: &str) -> String {
    let shown = text.chars().map(|c| match c {
        '\n' | '\t' => c.to_string(),
        '\u{200b}'..='\u{200f}'
        | '\u{2028}'..='\u{202e}'
        | '\u{2060}'..='\u{2069}'
        | '\u{feff}' => c.escape_default().to_string(),
        c if c.is_control() => c.escape_default().to_string(),
        c => c.to_string(),
    });
    shown.collect()
}

/// Formats a number with its noun, as in "1 change" and "2 changes".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_saving_reads_alike() {
        let utf16 = |text: &str, to_bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
            text.encode_utf16().flat_map(to_bytes).collect()
        };
        for saved in [
            "ab: é\r\n".as_bytes().to_vec(),
            "\u{feff}ab: é\n".as_bytes().to_vec(),
            utf16("\u{feff}ab: é\r\n", u16::to_le_bytes),
            utf16("\u{feff}ab: é\n", u16::to_be_bytes),
            utf16("ab: é\n", u16::to_le_bytes),
            utf16("ab: é\n", u16::to_be_bytes),
        ] {
            assert_eq!(decode(&saved), "ab: é\n");
        }
    }

    #[test]
    fn control_characters_do_not_survive() {
        assert_eq!(printable("\x1b[31mred\x1b[0m\r\n\tok"), "red\n\tok");
        let shown = printable("a\x1b]0;title\x07b\rc\u{9b}2J\u{202e}");
        assert!(!shown.contains(|c: char| c.is_control() || c == '\u{202e}'));
    }
}
