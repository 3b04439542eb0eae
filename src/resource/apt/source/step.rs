//! Writes a repository to the target, once apt has shown that it can read it.

use super::{Source, SourceKey};
use crate::artifact::fetch::apt::Key;
use crate::artifact::fetch::redacted;
use crate::artifact::lock::Pins;
use crate::base::cause::Cause;
use crate::base::error::Error;
use crate::base::finding::Finding;
use crate::plan::{Answers, Change, Halt, Planned, Probe, Resource, Verdict};
use crate::resource::apt::Transaction;
use crate::resource::apt::view::{SourceEdits, source_files, sources_probe};
use crate::resource::linux::file::{File, removal};

/// The step that writes a [`Source`] to the target. The transaction's view of apt has it already.
pub struct AptSource {
    pub source: Source,
    pub transaction: Transaction,
}

impl AptSource {
    /// Has apt read the repository in its private view, and fails if it cannot. Returns a warning
    /// if the repository has no package for the target.
    fn try_out(&self, answers: &Answers) -> Planned<Option<Finding>> {
        let (Source { url, suite, .. }, apt) = (&self.source, &self.transaction.apt);
        let shown = redacted(&apt.mirrored(url));
        // apt fills in `$(ARCH)`, and names a flat repository's files by their own URLs.
        let start = shown.split("$(").next().unwrap_or_default();
        let is_prefix = start != shown || suite.ends_with('/');
        let is_ours = |failed: &str| failed == shown || (is_prefix && failed.starts_with(start));
        let (refresh, names) = apt.read_index(url, answers)?;
        let mut lines = refresh.lines().filter(|line| line.contains(start));
        if let Some(line) = lines.find(|line| {
            let lacks = |it| line.contains(&format!("doesn't have the component '{it}'"));
            self.source.components.iter().any(lacks)
        }) {
            let message = format!("{shown} lacks one of the step's components");
            let error = Error::new(Cause::AptSourceBroken, message).output(line);
            return Err(error.help("check `components`").into());
        }
        if let Some(error) = apt.failure(&refresh, is_ours, answers)? {
            let help = match error.cause {
                Cause::AptKey => {
                    "give the key that signs this repository as the step's `key`, or as the `key` of its mirror"
                }
                Cause::AptSourceBroken if error.message.contains(start) => {
                    "check the step's `url` and `suite`; the folder of a flat repository ends in a slash, as `./` does"
                }
                _ => return Err(error.into()),
            };
            return Err(error.help(help).into());
        }
        Ok((names.is_empty() && start == shown).then(|| {
            let summary = format!("{shown} {suite} has no package for this target");
            let fix = "check `suite` and `components`, and that it serves this architecture";
            Finding::warning(Cause::AptSourceBroken, summary, fix)
        }))
    }

    /// Whether an earlier step may remove the cause of this error, as one that gives apt a proxy or
    /// a login does.
    fn may_be_mended(&self, error: &Error) -> bool {
        match error.cause {
            Cause::ClockWrong => self.transaction.after_clock_is_set,
            Cause::AptKey if self.source.key.is_some() => false,
            _ => self.transaction.after_apt_changes && !error.output.contains(" 404 "),
        }
    }
}

impl Resource for AptSource {
    fn id(&self) -> String {
        self.source.id()
    }

    fn probes(&self, _: &Answers) -> Vec<Probe> {
        vec![
            Probe::Script(sources_probe()),
            Probe::Checksum(self.source.list_path()),
            Probe::Checksum(self.source.key_path()),
        ]
    }

    fn plan(&self, answers: &Answers) -> Planned<Verdict> {
        let source = &self.source;
        let (list, key) = (source.list_path(), source.key_path());
        let mut files = Vec::from_iter(source.files(&source_files(answers)?, answers)?);
        // No list ever names a key that is not there, even if the run is cut off.
        files.sort_by_key(|(path, text)| match (*path == key, text.is_empty()) {
            (true, false) => 0,
            (false, _) => 1 + u8::from(*path == list),
            (true, true) => 3,
        });
        let parts = Halt::together(files.iter().map(|(path, text)| match text.is_empty() {
            true => removal(path, answers),
            false => File::new(path, text.as_str()).change(answers),
        }))?;
        let mut change = Change::default();
        for ((path, text), part) in files.iter().zip(parts) {
            let Some(mut part) = part else { continue };
            if *path == key {
                let keys = Key::parse(text.as_bytes(), path).ok();
                let keys = keys.map(|it| Vec::from_iter(it.fingerprints()).join(", "));
                let with = keys.map_or(String::new(), |it| format!(", with the key {it}"));
                part.diff.clear();
                part.details.push(format!("{}{with}", part.summary));
            } else if *path != list {
                part.details
                    .push(format!("edits {path}, which lists the repository too"));
            }
            change.absorb(part);
        }
        if change.ops.is_empty() {
            return Ok(Verdict::Satisfied);
        }
        change.summary = match (source.is_present, answers.path(&list)?) {
            (false, _) => format!("remove the apt source {}", source.name),
            (true, None) => format!("add the apt source {} {}", source.url, source.suite),
            (true, Some(_)) => format!("update the apt source {} {}", source.url, source.suite),
        };
        // A lock was made with this very source and key, and its target may have no network.
        if source.is_present && answers.supply.pins.is_none() {
            match self.try_out(answers) {
                Err(Halt::Failed(error)) if self.may_be_mended(&error) => {
                    return Ok(Verdict::Deferred(error));
                }
                tried => change.warnings.extend(tried?),
            }
        }
        Ok(change.into())
    }

    fn pins(&self, answers: &Answers) -> Planned<Pins> {
        if !self.source.is_present {
            return Ok(Pins::default());
        }
        self.try_out(answers)?;
        match self.source.as_listed(answers)?.1 {
            Some(SourceKey::Url(url)) => SourceKey::download(&url, answers)?.pins(answers),
            _ => Ok(Pins::default()),
        }
    }
}
