//! The files that a recipe or an inventory is made of, and errors that point into them.

use std::fmt;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::limits::{FILE_BYTES, MIB};
use crate::base::digest::sha256_hex;
use crate::base::disk::{absolute, expand_home};
use crate::base::error::{Error, Result};
use crate::base::text;

pub struct Source {
    /// The file's name in messages. For a file below the working folder, it is a relative path.
    pub name: String,
    /// The file's absolute path, or `None` for a built-in recipe.
    pub path: Option<PathBuf>,
    pub text: String,
    /// The checksum of the file's raw bytes, before decoding.
    pub sha256: String,
    /// Whether the file had bytes that are invalid in its encoding, which were replaced with
    /// U+FFFD.
    pub damaged: bool,
}

impl Source {
    pub fn from_text(name: String, text: &str) -> Arc<Self> {
        Arc::new(Self {
            name,
            path: None,
            text: text.to_owned(),
            sha256: sha256_hex(text.as_bytes()),
            damaged: false,
        })
    }

    pub fn read(path: &Path) -> Result<Arc<Self>> {
        let absolute = absolute(path);
        let here = std::env::current_dir().unwrap_or_default();
        let name = text::printable(&path.strip_prefix(here).unwrap_or(path).to_string_lossy());
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| Error::invalid(format!("cannot read {name}: {error}")))?;
        if bytes.len() > FILE_BYTES {
            return Err(Error::invalid(format!(
                "{name} is larger than the limit of {} MiB",
                FILE_BYTES / MIB
            ))
            .help("keep large contents in a file of their own, and copy it with `source`"));
        }
        let (_, _, damaged) = text::encoding_of(&bytes).decode(&bytes);
        let mut text = text::decode(&bytes);
        if !text.contains('\n') {
            text = text.replace('\r', "\n");
        }
        Ok(Arc::new(Self {
            name,
            path: Some(absolute),
            text,
            sha256: sha256_hex(&bytes),
            damaged,
        }))
    }

    /// Resolves a path that is written in this file. A relative path starts at the file's folder,
    /// and `~` stands for the home folder.
    pub fn resolve(&self, path: &str) -> PathBuf {
        let folder = self
            .path
            .as_deref()
            .and_then(Path::parent)
            .unwrap_or(Path::new(""));
        folder.join(expand_home(path)).components().collect()
    }

    pub fn place_at_byte(self: &Arc<Self>, offset: usize) -> Place {
        let before = self.text.get(..offset).unwrap_or(&self.text);
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        Place {
            source: self.clone(),
            line: before.matches('\n').count() + 1,
            column: before[line_start..].chars().count() + 1,
        }
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

/// A position in a file; lines and columns count characters from 1.
#[derive(Debug, Clone)]
pub struct Place {
    pub source: Arc<Source>,
    pub line: usize,
    pub column: usize,
}

static SECRET: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?i-u)(pass(word|wd|phrase)?|pwd?|secret|token)["']?\s*[:=]|password_env|\w:[[:graph:]--/]+@"#)
        .expect("the pattern is valid")
});

impl Place {
    pub fn line_text(&self) -> &str {
        self.source
            .text
            .lines()
            .nth(self.line.saturating_sub(1))
            .unwrap_or("")
    }

    /// Returns the position of byte `offset` of `text`, which is the YAML value that begins here. It
    /// is found from the last `{` up to that byte. If YAML's line folding or escapes hide it, this
    /// position is returned.
    pub fn in_template(&self, text: &str, offset: usize) -> Self {
        let find = || {
            let end = offset + text.get(offset..)?.chars().next()?.len_utf8();
            let (nth, (brace, _)) = text[..end].match_indices('{').enumerate().last()?;
            let whole = &self.source.text;
            let lines = whole
                .split_inclusive('\n')
                .take(self.line.saturating_sub(1));
            let columns = self.line_text().chars().take(self.column.saturating_sub(1));
            let start: usize = lines.map(str::len).chain(columns.map(char::len_utf8)).sum();
            let at = start + whole.get(start..)?.match_indices('{').nth(nth)?.0;
            (whole[at..].starts_with(&text[brace..end])).then_some(at + offset - brace)
        };
        find().map_or_else(|| self.clone(), |at| self.source.place_at_byte(at))
    }

    /// Makes an invalid-input error of the form `file:line:column: message`. It also quotes the
    /// source line with a caret under this position, unless the line may hold a secret.
    pub fn error(&self, message: impl fmt::Display) -> Error {
        const SHOWN_AROUND: usize = 70;
        let line = self.line_text();
        if line.trim().is_empty()
            || SECRET.is_match(line)
            || text::without_url_passwords(line) != line
            || self.source.text.contains("PRIVATE KEY")
        {
            return self.error_unquoted(message);
        }
        let column = self.column.saturating_sub(1);
        let skipped = column.saturating_sub(SHOWN_AROUND);
        let shown = |from, count| -> String {
            text::printable(&line.chars().skip(from).take(count).collect::<String>())
                .replace('\t', " ")
        };
        let (before, after) = (
            shown(skipped, column - skipped),
            shown(column, SHOWN_AROUND),
        );
        let number = self.line.to_string();
        let gutter = " ".repeat(number.len());
        let indent = " ".repeat(console::measure_text_width(&before));
        let mut error = self.error_unquoted(message);
        error.message += &format!("\n {number} | {before}{after}\n {gutter} | {indent}^");
        error
    }

    pub fn error_unquoted(&self, message: impl fmt::Display) -> Error {
        let message = text::printable(&message.to_string());
        Error::invalid(format!(
            "{self}: {}",
            console::truncate_str(&message, 400, "…")
        ))
    }

    /// Turns an error without a source position into an invalid-input error at this position. Its
    /// message and help are kept.
    pub fn locate(&self, error: Error) -> Error {
        Error {
            help: error.help,
            ..self.error(error.message)
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.source.name, self.line, self.column)
    }
}
