//! Sets or removes a line of a file, and leaves every other byte as it is.
//!
//! Several steps may edit one file. An edit has the same lock-out guard and next-boot review as a
//! whole file, and a revert keeps what others have written since. [`Edit`] covers the usual case.
//! A resource that must parse the lines itself uses [`Lines`].

mod lines;
mod pattern;

pub use self::lines::{Lines, Rewrite};
pub use self::pattern::Pattern;
use crate::base::text::count;
use crate::plan::claims::LineClaim;
use crate::plan::{Answers, Change, Claim, Planned, Probe, Resource, Verdict};

/// A line that a file should have, or should not have.
#[derive(Debug, Clone)]
pub struct Edit {
    pub path: String,
    /// The line, without its end. An edit that only removes lines may do without it.
    pub text: Option<String>,
    /// The other lines that must go. The first of them gives its place to `text`.
    pub pattern: Option<Pattern>,
    pub is_present: bool,
}

impl Edit {
    /// Returns an expression for all the lines that matter. The pattern comes last, as its flags
    /// would apply to what follows.
    fn filter(&self) -> String {
        let text = (self.text.as_ref()).map(|text| format!("^{}$", regex::escape(text)));
        let pattern = self.pattern.as_ref().map(|it| it.as_str().to_owned());
        Vec::from_iter(text.into_iter().chain(pattern)).join("|")
    }

    fn is_text(&self, line: &[u8]) -> bool {
        (self.text.as_ref()).is_some_and(|text| text.as_bytes() == line)
    }

    /// Returns the change that makes this edit, or `None` if the file needs none.
    pub fn change(&self, answers: &Answers) -> Planned<Option<Change>> {
        let path = &self.path;
        let file = Lines::read(path, &self.filter(), answers)?;
        let mut unwanted = file.lines.iter().filter(|line| self.removes(line.text()));
        let is_there = file.lines.iter().any(|line| self.is_text(line.text()));
        let mut rewrites = Vec::new();
        if let Some(text) = self.line().filter(|_| !is_there) {
            rewrites.push(match unwanted.next() {
                Some(line) => Rewrite::Replace(line, text.into()),
                None => Rewrite::Append(text.into()),
            });
        }
        rewrites.extend(unwanted.map(Rewrite::Remove));
        let lines = count(rewrites.len(), "line");
        let summary = match rewrites.first() {
            None => return Ok(None),
            Some(Rewrite::Append(_)) => format!("add a line to {path}"),
            Some(Rewrite::Replace(..)) => format!("replace {lines} of {path}"),
            Some(Rewrite::Remove(_)) => format!("remove {lines} from {path}"),
        };
        file.change(summary, &rewrites, answers).map(Some)
    }
}

impl LineClaim for Edit {
    fn line(&self) -> Option<&str> {
        self.text.as_deref().filter(|_| self.is_present)
    }

    fn removes(&self, line: &[u8]) -> bool {
        match self.is_text(line) {
            true => !self.is_present,
            false => self.pattern.as_ref().is_some_and(|it| it.matches(line)),
        }
    }
}

impl Resource for Edit {
    fn id(&self) -> String {
        format!("line:{}", self.path)
    }

    fn probes(&self, _: &Answers) -> Vec<Probe> {
        Lines::probes(&self.path, &self.filter())
    }

    fn claim(&self) -> Option<Claim<'_>> {
        Some(Claim::Line(&self.path, self))
    }

    fn plan(&self, answers: &Answers) -> Planned<Verdict> {
        Ok(self.change(answers)?.into())
    }
}
