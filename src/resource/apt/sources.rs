//! Reads and edits apt's source files, in the one-line and the deb822 format. An edit leaves the
//! rest of the file unchanged, byte for byte.

use std::ops::Range;

/// One enabled entry of an apt source file: a `deb` line or a deb822 stanza. Each range is a byte
/// range in the file's text.
#[derive(Debug, Default)]
pub struct SourceEntry {
    /// The entry's lines.
    pub whole: Range<usize>,
    pub urls: Vec<Range<usize>>,
    pub suites: Vec<Range<usize>>,
    pub components: Vec<Range<usize>>,
    pub has_binaries: bool,
    pub has_sources: bool,
    /// Whether the entry says `trusted=yes`, and so needs no signature.
    pub is_trusted: bool,
    /// Where to write a `signed-by` option: the range to replace, and the text to put before and
    /// after the key's path.
    key: (Range<usize>, &'static str, &'static str),
}

pub type Replacement = (Range<usize>, String);

impl SourceEntry {
    /// Returns the entry's `signed-by` values: paths, fingerprints, or one key in armored form.
    pub fn keys(&self, text: &str) -> Vec<String> {
        let named = text[self.key.0.clone()].split_once(['=', ':']);
        let named = named.map_or("", |(_, value)| value);
        if named.contains("-----BEGIN") {
            return vec![named.replace("\n .\n", "\n\n")];
        }
        let keys = named.split(|c: char| c == ',' || c.is_whitespace());
        keys.filter(|key| !key.is_empty()).map(Into::into).collect()
    }

    pub fn signed_by(&self, path: &str) -> Replacement {
        let (place, before, after) = &self.key;
        (place.clone(), format!("{before}{path}{after}"))
    }

    pub fn without_key(&self) -> Replacement {
        (self.key.0.clone(), String::new())
    }
}

pub fn entries(path: &str, text: &str) -> Vec<SourceEntry> {
    if path.ends_with(".sources") {
        stanzas(text)
    } else {
        lines(text)
            .filter_map(|line| one_line(text, line))
            .collect()
    }
}

pub fn replaced(text: &str, mut replacements: Vec<Replacement>) -> String {
    replacements.sort_by_key(|(place, _)| std::cmp::Reverse((place.start, place.end)));
    replacements.dedup_by_key(|(place, _)| place.clone());
    let mut text = text.to_owned();
    for (place, new) in replacements {
        text.replace_range(place, &new);
    }
    text
}

fn lines(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.split_inclusive('\n').scan(0, |start, line| {
        *start += line.len();
        Some(*start - line.len()..*start)
    })
}

fn words(text: &str, within: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    text[within].split_ascii_whitespace().map(|word| {
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        start..start + word.len()
    })
}

fn one_line(text: &str, line: Range<usize>) -> Option<SourceEntry> {
    let end = text[line.clone()]
        .find('#')
        .map_or(line.end, |comment| line.start + comment);
    let mut fields = words(text, line.start..end);
    let kind = &text[fields.next()?];
    let next = fields
        .next()
        .filter(|_| ["deb", "deb-src"].contains(&kind))?;
    let (key, rest) = if text[next.clone()].starts_with('[') {
        let close = next.start + text[next.start..end].find(']')?;
        let existing = words(text, next.start + 1..close)
            .find(|option| text[option.clone()].starts_with("signed-by="));
        (
            existing.map_or((close..close, " signed-by=", ""), |option| {
                (option, "signed-by=", "")
            }),
            close + 1,
        )
    } else {
        ((next.start..next.start, "[signed-by=", "] "), next.start)
    };
    let mut fields = words(text, rest..end);
    Some(SourceEntry {
        urls: vec![fields.next()?],
        suites: vec![fields.next()?],
        components: fields.collect(),
        has_binaries: kind == "deb",
        has_sources: kind == "deb-src",
        is_trusted: text[line.start..rest].contains("trusted=yes"),
        key,
        whole: line,
    })
}

fn stanzas(text: &str) -> Vec<SourceEntry> {
    let mut found = Vec::new();
    let mut fields: Vec<(String, Range<usize>, usize)> = Vec::new();
    for line in lines(text).chain(std::iter::once(text.len()..text.len())) {
        let content = &text[line.clone()];
        if content.trim().is_empty() {
            found.extend(stanza(text, &std::mem::take(&mut fields)));
        } else if let (true, Some((_, whole, _))) =
            (content.starts_with([' ', '\t']), fields.last_mut())
        {
            whole.end = line.end;
        } else if let Some((name, _)) = content
            .split_once(':')
            .filter(|_| !content.starts_with('#'))
        {
            fields.push((
                name.to_ascii_lowercase(),
                line.clone(),
                line.start + name.len() + 1,
            ));
        }
    }
    found
}

/// Parses a deb822 stanza, unless it is disabled. Each of `fields` is a name, the field's whole
/// range, and the start of its value.
fn stanza(text: &str, fields: &[(String, Range<usize>, usize)]) -> Option<SourceEntry> {
    let field = |wanted: &str| fields.iter().find(|(name, ..)| name == wanted);
    let values = |name: &str| -> Vec<_> {
        field(name)
            .into_iter()
            .flat_map(|(_, whole, start)| words(text, *start..whole.end))
            .collect()
    };
    let says = |name: &str, word: &str| {
        values(name)
            .into_iter()
            .any(|value| text[value].eq_ignore_ascii_case(word))
    };
    let start = field("uris")?.1.start;
    let key = field("signed-by").map_or(start..start, |(_, whole, _)| whole.clone());
    let is_enabled = !["no", "false", "0", "off"]
        .iter()
        .any(|word| says("enabled", word));
    let whole = fields.first()?.1.start..fields.last()?.1.end;
    is_enabled.then(|| SourceEntry {
        whole,
        components: values("components"),
        has_sources: says("types", "deb-src"),
        urls: values("uris"),
        suites: values("suites"),
        has_binaries: says("types", "deb"),
        is_trusted: says("trusted", "yes"),
        key: (key, "Signed-By: ", "\n"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mirrored(path: &str, text: &str) -> String {
        let edits = entries(path, text).into_iter().flat_map(|entry| {
            [
                (entry.urls[0].clone(), "URL".to_owned()),
                (entry.suites[0].clone(), "S".to_owned()),
                entry.signed_by("/k"),
            ]
        });
        replaced(text, edits.collect())
    }

    #[test]
    fn lines_keep_their_options_spacing_and_comments() {
        let text = "# deb http://off r1 main\n deb\thttp://a r1 main # note\r\ndeb [ arch=arm64 ] http://b r1 main\ndeb-src [signed-by=/old trusted=no] http://c r1 main\ndeb [broken\n";
        let expected = "# deb http://off r1 main\n deb\t[signed-by=/k] URL S main # note\r\ndeb [ arch=arm64  signed-by=/k] URL S main\ndeb-src [signed-by=/k trusted=no] URL S main\ndeb [broken\n";
        assert_eq!(mirrored("a.list", text), expected);
    }

    #[test]
    fn stanzas_are_edited_unless_disabled() {
        let off = "Types: deb\nURIs: http://off\nSuites: r1\nEnabled: no\n\n";
        let text = format!(
            "{off}Types: deb\nuris: http://a\nSigned-By:\n inline\n key\nSuites: r1\n\nTypes: deb\nURIs: http://b\nSuites: r1"
        );
        let expected = format!(
            "{off}Types: deb\nuris: URL\nSigned-By: /k\nSuites: S\n\nTypes: deb\nSigned-By: /k\nURIs: URL\nSuites: S"
        );
        assert_eq!(mirrored("a.sources", &text), expected);
    }
}
