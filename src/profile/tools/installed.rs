//! A profiler as it is on the board: where, which version, and which flags it takes.

use super::dialect::{Capture, Detail, Dialect, Window, version_in};
use super::invocation::{Invocation, words};
use super::profilers::dialect;
use crate::analysis::kernel::Kernel;
use crate::base::cause::Cause;
use crate::base::error::{Error, Result};
use crate::base::text::without_redraws;
use crate::base::version::Version;
use crate::profile::scratch::{Scratch, TimeBudget, locate};
use crate::resolve::Profiler;
use crate::transport::{Output, Session, nonce, quote};

/// The number of kernel launches that ncu profiles in a proof.
const PROOF_LAUNCHES: u32 = 10;

/// A profiler that was found on the board.
pub struct InstalledProfiler {
    pub name: &'static str,
    pub program: String,
    /// The profiler's version, if `--version` prints one.
    pub version: Option<Version>,
    /// The output of `--help`, if the dialect needs it.
    pub(super) help: String,
    pub(super) dialect: &'static dyn Dialect,
}

/// A report on the board, with at least one kernel in it.
pub struct ParsedReport {
    pub report: String,
    pub suffix: &'static str,
    pub kernels: Vec<Kernel>,
    pub source: KernelSource,
    /// Notes for the user about this run.
    pub notes: Vec<String>,
}

/// The place that a report's kernels were read from, which tells more of the run.
pub enum KernelSource {
    /// The path of an export of nsys on the board.
    Sqlite(String),
    Text(String),
}

/// A successful run of one of jsetup's own workloads under a profiler.
pub struct ProofRun {
    pub parsed: ParsedReport,
    /// The names of the flags that this build refused.
    pub refused: Vec<String>,
}

fn dialect_of(profiler: &Profiler) -> Result<&'static dyn Dialect> {
    let name = profiler.tool.name();
    dialect(profiler.tool).ok_or_else(|| Error::invalid(format!("{name} is not a profiler")))
}

impl InstalledProfiler {
    /// Returns the path of the profiler's program on the board, without running it.
    pub async fn locate(session: &mut Session, profiler: &Profiler) -> Result<String> {
        let (name, dialect) = (profiler.tool.name(), dialect_of(profiler)?);
        let named: Vec<_> = profiler.programs.iter().map(String::as_str).collect();
        let places = [&named, dialect.places(), dialect.names()].concat();
        locate(session, &places).await?.ok_or_else(|| {
            let message = format!(
                "{name} is not on the board: not at {}, nor on PATH",
                places[0]
            );
            Error::new(Cause::ProfilerNotFound, message)
                .help("run `jsetup apply` with `toolchain: auto` in the recipe")
        })
    }

    /// Finds the profiler's program, and asks it for its version and its help text.
    pub async fn find(
        scratch: &mut Scratch<'_>,
        profiler: &Profiler,
        budget: TimeBudget,
    ) -> Result<Self> {
        let (name, dialect) = (profiler.tool.name(), dialect_of(profiler)?);
        let program = Self::locate(scratch.session, profiler).await?;
        // A tool that cannot start says why when it is asked to profile.
        let title = format!("starting {name}");
        let ask = words(&[&program, "--version"]);
        let version = version_in(&scratch.run(&title, &ask, budget).await?.text());
        let mut found = Self {
            name,
            program,
            version,
            help: String::new(),
            dialect,
        };
        if dialect.reads_help() {
            found.read_help(scratch, budget).await?;
        }
        Ok(found)
    }

    /// Asks the profiler for its help text, from which its dialect chooses some flags.
    pub async fn read_help(&mut self, scratch: &mut Scratch<'_>, budget: TimeBudget) -> Result<()> {
        let (title, ask) = (
            format!("starting {}", self.name),
            words(&[&self.program, "--help"]),
        );
        self.help = scratch.run(&title, &ask, budget).await?.text();
        Ok(())
    }

    pub fn keeps_time(&self) -> bool {
        self.dialect.keeps_time()
    }

    pub fn suffixes(&self) -> &'static [&'static str] {
        self.dialect.suffixes()
    }

    /// Returns a note on which viewer opens this profiler's reports. An older viewer refuses them.
    pub fn viewer(&self) -> String {
        let version = self.version.as_ref().map_or_else(
            || format!("as new as the board's {}", self.name),
            |version| format!("{}.{} or newer", version.major(), version.part(1)),
        );
        format!("open the report with {} {version}", self.dialect.viewer())
    }

    pub fn invocation(&self, capture: &Capture) -> Invocation {
        self.dialect.capture(&self.help, capture)
    }

    pub fn command(&self, invocation: &Invocation) -> Vec<String> {
        [vec![self.program.clone()], invocation.arguments()].concat()
    }

    /// Returns a command line that the user can copy to profile their own program, without the
    /// flags that this build `refused`. It has the profiler's full path, since sudo has a PATH of
    /// its own.
    pub fn by_hand(&self, refused: &[String]) -> String {
        // A flag's value follows it until the next flag.
        let flags = self.dialect.by_hand().replace(" -", "\n-");
        let is_taken = |flag: &&str| {
            !refused
                .iter()
                .any(|name| flag.split([' ', '=']).next() == Some(name))
        };
        let flags = Vec::from_iter(flags.lines().filter(is_taken)).join(" ");
        format!("sudo {} {flags} ./your-program", quote(&self.program))
    }

    /// Profiles one of jsetup's own workloads, and tries again without any optional flag that the
    /// profiler refuses. Fails unless the report shows a kernel and the run exits with 0.
    /// `workload` names it in messages.
    pub async fn prove(
        &self,
        scratch: &mut Scratch<'_>,
        workload: &str,
        command: &[String],
        budget: TimeBudget,
    ) -> Result<ProofRun> {
        let name = self.name;
        // A workload can be profiled twice in one folder, and must not find its earlier report.
        let stem = format!("{}/{workload}-{}", scratch.path, nonce());
        let capture = Capture {
            stem: &stem,
            detail: Detail::Times,
            launches: PROOF_LAUNCHES,
            kernel: None,
            window: Window::default(),
            tool_args: &[],
            command,
        };
        let title = format!("profiling {workload} with {name}");
        let (mut invocation, mut notes) = (self.invocation(&capture), Vec::new());
        let offered = invocation.optional.clone();
        let run = loop {
            let run = scratch
                .run(&title, &self.command(&invocation), budget)
                .await?;
            match self
                .drop_refused(scratch, &capture, &mut invocation, &run, budget)
                .await?
            {
                Some(note) => notes.push(note),
                None => break run,
            }
        };
        let parsed = self.collect(scratch, &stem, &run, budget).await?;
        if run.status != 0 {
            let status = run.status;
            let message =
                format!("{name} saw kernels, but {workload} ended under it with status {status}");
            return Err(Error::new(Cause::CommandFailed, message)
                .help("run `jsetup doctor` to see what stands in the way")
                .output(without_redraws(&run.text())));
        }
        notes.extend(parsed.notes);
        let refused = offered
            .iter()
            .filter(|flag| !invocation.optional.contains(flag));
        Ok(ProofRun {
            parsed: ParsedReport { notes, ..parsed },
            refused: refused.map(|flag| flag.name().to_owned()).collect(),
        })
    }

    /// Removes an optional flag from `invocation` if the output `run` shows that the profiler
    /// refused it, and returns a note for the user. The profiled program has then not started, so
    /// the caller can safely try again.
    ///
    /// The program's own output could look like a refusal. So the refusal is first confirmed by a
    /// trial run on a shell command, in which the profiler must refuse the same flag and not start
    /// the command.
    pub async fn drop_refused(
        &self,
        scratch: &mut Scratch<'_>,
        capture: &Capture<'_>,
        invocation: &mut Invocation,
        run: &Output,
        budget: TimeBudget,
    ) -> Result<Option<String>> {
        let Some(flag) = invocation.refused(&run.text()) else {
            return Ok(None);
        };
        if scratch
            .written(capture.stem, self.suffixes())
            .await?
            .is_some()
        {
            return Ok(None);
        }
        let (trial, answer, has_started) = self.trial(scratch, capture, invocation, budget).await?;
        let confirmed = trial.refused(&answer.text());
        if has_started || confirmed.is_none_or(|again| again.name() != flag.name()) {
            return Ok(None);
        }
        invocation.remove(&flag);
        Ok(Some(flag.note(self.name)))
    }

    /// Removes all optional flags that the profiler refuses from `invocation` before any real run,
    /// and returns a note for each.
    pub async fn settle_flags(
        &self,
        scratch: &mut Scratch<'_>,
        capture: &Capture<'_>,
        invocation: &mut Invocation,
        budget: TimeBudget,
    ) -> Result<Vec<String>> {
        let mut notes = Vec::new();
        loop {
            let (_, answer, has_started) = self.trial(scratch, capture, invocation, budget).await?;
            let Some(flag) = invocation.refused(&answer.text()).filter(|_| !has_started) else {
                return Ok(notes);
            };
            invocation.remove(&flag);
            notes.push(flag.note(self.name));
        }
    }

    /// Profiles a shell command with the optional flags that `invocation` still has. Returns that
    /// command line, the profiler's output, and whether the command started.
    async fn trial(
        &self,
        scratch: &mut Scratch<'_>,
        capture: &Capture<'_>,
        invocation: &Invocation,
        budget: TimeBudget,
    ) -> Result<(Invocation, Output, bool)> {
        let stem = format!("{}-trial-{}", capture.stem, nonce());
        let marker = format!("{stem}.started");
        let trial = self.invocation(&Capture {
            stem: &stem,
            window: Window::default(),
            command: &words(&["/bin/sh", "-c", r#"echo >"$0""#, &marker]),
            ..*capture
        });
        let trial = trial.restricted_to(invocation);
        let title = format!("checking the flags of {}", self.name);
        let answer = scratch.run(&title, &self.command(&trial), budget).await?;
        let has_started = scratch.written(&stem, &["started"]).await?.is_some();
        Ok((trial, answer, has_started))
    }
}
