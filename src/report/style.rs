//! Defines the look of jsetup's output: a right-aligned verb, and text that wraps beside it.

use std::cell::Cell;

use console::{Style, Term};

use crate::base::error::Error;
use crate::base::finding::{Finding, Severity};
use crate::base::text::printable;
use crate::explain::lines_that_matter;

const GUTTER: usize = 11;
const NARROWEST: usize = 40;
const WIDEST: usize = 80;
const WIDEST_TABLE: usize = 200;

thread_local! {
    static WIDTH: Cell<usize> = const { Cell::new(WIDEST) };
}

/// Makes text wrap at the terminal's width from now on, if it is written to a narrow one.
pub fn fit_to_terminal() {
    let size = (Term::stdout().size_checked()).or_else(|| Term::stderr().size_checked());
    if let Some((_, columns)) = size {
        fit_to(columns.into());
    }
}

fn fit_to(columns: usize) {
    WIDTH.set(columns.clamp(NARROWEST, WIDEST_TABLE));
}

/// Returns the column at which text wraps.
pub(super) fn width() -> usize {
    WIDTH.get().min(WIDEST)
}

/// Returns the width of a table, which unlike text gains from a wide terminal.
pub(super) fn table_width() -> usize {
    WIDTH.get()
}

#[derive(Debug, Clone, Copy)]
pub enum Tone {
    Good,
    Plain,
    Warning,
    Bad,
}

/// A group of lines that are printed together. All added text is sanitized for a terminal. Colours
/// are always written, and are stripped again where they are not wanted.
#[derive(Default)]
pub struct Block(pub String);

impl Block {
    /// Adds a right-aligned verb with its text beside it.
    pub fn status(&mut self, tone: Tone, verb: &str, text: &str) -> &mut Self {
        let style = Style::new().bold().force_styling(true);
        let style = match tone {
            Tone::Good => style.green(),
            Tone::Plain => style.cyan(),
            Tone::Warning => style.yellow(),
            Tone::Bad => style.red(),
        };
        self.wrapped(
            &style.apply_to(format!("{verb:>GUTTER$}")).to_string(),
            text,
        )
    }

    /// Adds more text under the previous verb.
    pub fn more(&mut self, text: &str) -> &mut Self {
        self.wrapped("", text)
    }

    /// Adds lines that must not be wrapped, such as a command to copy, a table or a program's
    /// output.
    pub fn verbatim(&mut self, indent: usize, text: &str, style: &Style) -> &mut Self {
        for line in printable(text).lines() {
            let styled = style.clone().force_styling(true).apply_to(line);
            self.0.push_str(&format!("{:indent$}{styled}\n", ""));
        }
        self
    }

    pub fn command(&mut self, command: &str) -> &mut Self {
        self.verbatim(GUTTER + 1, command, &Style::new().bold())
    }

    pub fn diff(&mut self, diff: &str) -> &mut Self {
        for line in diff.lines().filter(|line| !line.starts_with("+++ /")) {
            match line.strip_prefix("--- /") {
                Some(path) => {
                    self.verbatim(GUTTER + 1, &format!("/{path}"), &Style::new().underlined())
                }
                None if line.starts_with('+') => {
                    self.verbatim(GUTTER + 1, line, &Style::new().green())
                }
                None if line.starts_with('-') => {
                    self.verbatim(GUTTER + 1, line, &Style::new().red())
                }
                None => self.verbatim(GUTTER + 1, line, &Style::new().dim()),
            };
        }
        self
    }

    /// Adds an error with the relevant lines of its output, and its help. `prefix` goes before the
    /// message, to name what failed.
    pub fn error(&mut self, prefix: &str, error: &Error) -> &mut Self {
        // Further lines quote a file, and line up with a caret.
        let (first, quoted) = error
            .message
            .split_once('\n')
            .unwrap_or((&error.message, ""));
        self.status(Tone::Bad, "Error", &format!("{prefix}{first}"))
            .verbatim(GUTTER + 1, quoted, &Style::new());
        for line in lines_that_matter(&error.output)
            .iter()
            .filter(|line| !line.trim().is_empty())
        {
            self.verbatim(GUTTER + 1, &format!("| {line}"), &Style::new().dim());
        }
        match &error.help {
            Some(help) => self.status(Tone::Plain, "Help", help),
            None => self,
        }
    }

    /// Adds findings, each after its prefix. Findings that share a fix are grouped, and the fix is
    /// shown once after the group.
    pub fn findings<'a>(
        &mut self,
        findings: impl IntoIterator<Item = (&'a str, &'a Finding)>,
    ) -> &mut Self {
        let mut rest = Vec::from_iter(findings);
        while let Some(&(_, first)) = rest.first() {
            for (prefix, finding) in rest.extract_if(.., |(_, it)| it.fix == first.fix) {
                let text = format!("{prefix}{}", finding.summary);
                match finding.severity {
                    Severity::Blocker => self.status(Tone::Bad, "Cause", &text),
                    Severity::Warning => self.status(Tone::Warning, "Warning", &text),
                };
            }
            if !first.fix.is_empty() {
                self.status(Tone::Plain, "Fix", &first.fix.to_string());
            }
        }
        self
    }

    /// Adds a note. Any lines after its first are commands to copy, so they are not wrapped.
    pub fn note(&mut self, prefix: &str, note: &str) -> &mut Self {
        let (first, typed) = note.split_once('\n').unwrap_or((note, ""));
        self.status(Tone::Plain, "Note", &format!("{prefix}{first}"))
            .command(typed)
    }

    /// Adds word-wrapped text, with the label `gutter` in the left column of its first line. A line
    /// after one that ends in a colon is taken as a command, and is not wrapped.
    fn wrapped(&mut self, gutter: &str, text: &str) -> &mut Self {
        let options = crate::base::text::wrapping(width() - GUTTER - 1);
        let (mut gutter, mut is_command) = (gutter, false);
        for paragraph in printable(text).split('\n') {
            let lines = match is_command {
                true => vec![paragraph.into()],
                false => textwrap::wrap(paragraph, &options),
            };
            for line in lines {
                self.0 += format!("{:GUTTER$} {line}", std::mem::take(&mut gutter)).trim_end();
                self.0.push('\n');
            }
            is_command = paragraph.ends_with(':');
        }
        self
    }

    #[cfg(test)]
    pub fn plain(&self) -> String {
        console::strip_ansi_codes(&self.0).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::cause::Cause;

    #[test]
    fn a_long_command_overflows_its_line() {
        let command = format!("sudo apt install{}", " package".repeat(12));
        let error = Error::invalid("it is missing").help(format!("run:\n{command}"));
        let warning = Finding::warning(Cause::Timeout, "late", format!("run `{command}` again"));
        let mut block = Block::default();
        block.error("", &error).findings([("", &warning)]);
        let expected = format!(
            "      Error it is missing
       Help run:
            {command}
    Warning late
        Fix run
            `{command}`
            again
"
        );
        assert_eq!(block.plain(), expected);
    }

    #[test]
    fn findings_that_have_one_fix_show_it_once() {
        let found = [("a", "lock"), ("b", "wait"), ("c", "lock")]
            .map(|(summary, fix)| Finding::warning(Cause::Timeout, summary, fix));
        let shown = Block::default()
            .findings(found.iter().map(|it| ("", it)))
            .plain();
        let words = Vec::from_iter(shown.split_whitespace()).join(" ");
        assert_eq!(words, "Warning a Warning c Fix lock Warning b Fix wait");
    }

    #[test]
    fn text_fits_a_narrow_terminal() {
        for (columns, longest) in [(50, 49), (10, 39), (200, 79)] {
            fit_to(columns);
            let shown = Block::default().more(&"a ".repeat(99)).plain();
            assert_eq!(shown.lines().map(str::len).max(), Some(longest));
        }
    }
}
