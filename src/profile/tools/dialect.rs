//! Defines `Dialect`, the interface that hides each profiler's command line and output format.
//! Nothing here runs a program.

use super::invocation::Invocation;
use crate::analysis::kernel::Kernel;
use crate::analysis::record::Record;
use crate::base::version::Version;

/// The settings of one profiler run, from which a dialect builds the command line.
pub struct Capture<'a> {
    /// The report's path without its suffix.
    pub stem: &'a str,
    pub detail: Detail,
    /// The number of kernel launches that ncu profiles. nsys and nvprof record them all.
    pub launches: u32,
    /// The pattern of the only kernels that ncu profiles.
    pub kernel: Option<&'a str>,
    /// The part of the run to record, for a profiler that keeps time.
    pub window: Window,
    /// The user's own flags for the profiler. They replace jsetup's flags of the same name.
    pub tool_args: &'a [String],
    pub command: &'a [String],
}

/// A window is a part of a run, in seconds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Window {
    pub delay: u32,
    /// Without a duration, the window lasts until the program ends.
    pub duration: Option<u32>,
}

impl Window {
    /// Returns the seconds from the start of the run to the end of the window.
    pub fn end(self) -> Option<u32> {
        Some(self.duration?.saturating_add(self.delay))
    }
}

/// The amount of data that a profiler collects.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// The profiler collects only kernel times, which is enough for a proof.
    Times,
    /// The profiler collects its default set, for use in its viewer.
    Full,
}

/// One way to get the table of kernels after a profiler has run.
#[derive(Debug, PartialEq, Eq)]
pub enum Summary {
    /// The rows are in the output of this further run of the profiler.
    Command(Invocation),
    /// The rows are in an SQLite export of nsys. `export` writes that file, unless the capture did.
    Sqlite {
        export: Option<Invocation>,
        path: String,
    },
    /// The rows are in this file on the board.
    File(String),
    /// The rows are in the output of the capture itself.
    Output,
}

/// The command line and the output format of one profiler.
pub trait Dialect {
    /// Returns the program's usual paths, best first. A `*` stands for a version.
    fn places(&self) -> &'static [&'static str];
    /// Returns the program's names on PATH.
    fn names(&self) -> &'static [&'static str];
    /// Returns the suffixes that a report may have, best first.
    fn suffixes(&self) -> &'static [&'static str];
    /// Whether `capture` and `summaries` need what the program prints for `--help`.
    fn reads_help(&self) -> bool {
        false
    }
    /// Whether the profiler itself records only `Capture::window`, and then ends the program.
    fn keeps_time(&self) -> bool {
        false
    }
    /// Returns the profiler's arguments for profiling `capture.command`. They may depend on the
    /// profiler's `help` text, but never on its version number, because builds of one version
    /// differ between platforms.
    fn capture(&self, help: &str, capture: &Capture) -> Invocation;
    /// Returns the ways to get the table of kernels from a finished run, in the order in which to
    /// try them.
    fn summaries(&self, help: &str, stem: &str, report: &str) -> Vec<Summary>;
    /// Whether a summary states that the report has no kernels. If so, no other summary is tried.
    fn denies_kernels(&self, _summary: &str) -> bool {
        false
    }
    /// Returns a note for the user, if kernels from this summary are incomplete or inexact.
    fn caveat(&self, _: &Summary) -> Option<&'static str> {
        None
    }
    /// Parses a summary's text into kernels, longest first.
    fn kernels(&self, summary: &str) -> Vec<Kernel> {
        self.record(summary).kernels
    }
    /// Reads all that a summary's text tells of the run.
    fn record(&self, summary: &str) -> Record;
    /// Returns the profiler's arguments to suggest to a user who runs it by hand. The user's
    /// program follows them.
    fn by_hand(&self) -> &'static str;
    /// Returns the name of the program that opens a report, worded so that a version can follow.
    fn viewer(&self) -> &'static str;
}

/// Finds the version in a profiler's output for `--version`.
pub fn version_in(output: &str) -> Option<Version> {
    let lower = output.to_lowercase();
    let mut told = lower.split("version ").skip(1).filter_map(Version::leading);
    told.find(|version| version.parts().len() > 1)
}

impl Capture<'_> {
    /// Whether the user gave a flag by one of these names.
    pub fn has(&self, names: &[&str]) -> bool {
        let gives = |word: &str, name: &str| {
            // A short flag's value may follow it directly, as in `-c5`.
            let is_short = !name.starts_with("--");
            let rest = word.strip_prefix(name);
            rest.is_some_and(|rest| is_short || rest.is_empty() || rest.starts_with('='))
        };
        let mut words = self.tool_args.iter();
        words.any(|word| names.iter().any(|name| gives(word, name)))
    }

    /// Returns a command line with the `required` flags, then the user's flags, and then the command.
    pub fn invocation(&self, required: &[&str]) -> Invocation {
        Invocation {
            user: self.tool_args.to_vec(),
            operands: self.command.to_vec(),
            ..Invocation::new(required, &[])
        }
    }
}

#[cfg(test)]
pub fn example<'a>(detail: Detail, tool_args: &'a [String], command: &'a [String]) -> Capture<'a> {
    Capture {
        stem: "/s/r",
        detail,
        launches: 7,
        kernel: None,
        window: Window::default(),
        tool_args,
        command,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_tool_tells_its_version() {
        for (output, version) in [
            (
                "Copyright (c) 2012-2019\nVersion 2019.5.0 (Build 1)",
                "2019.5.0",
            ),
            (
                "removed in a future version.\nVersion 2022.3.0.0 (b)",
                "2022.3",
            ),
            (
                "NVIDIA Nsight Systems version 2022.4.2.1-df9881f",
                "2022.4.2.1",
            ),
            ("version 2 of\nRelease version 10.2.300 (21)\n", "10.2.300"),
        ] {
            assert_eq!(version_in(output), version.parse().ok(), "{output}");
        }
        assert_eq!(version_in("version `GLIBC_2.34' not found"), None);
    }
}
