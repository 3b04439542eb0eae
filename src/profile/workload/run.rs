//! One profiler run of the user's workload, in four steps: prepare, run, collect and classify.

use std::path::{Path, PathBuf};

use super::classify::{FinishedRun, title};
use super::launcher::Launcher;
use super::model;
use super::request::{Request, Workload};
use super::result::Profile;
use super::work_dir::WorkDir;
use crate::analysis::kernel::Kernel;
use crate::base::error::{Error, Result};
use crate::base::interrupt::{self, Deferral};
use crate::base::operator::Observer;
use crate::jetpack::catalog::Tool;
use crate::profile::options::Options;
use crate::profile::proof::kernels::KnownWorkload;
use crate::profile::scratch::{Scratch, TimeBudget};
use crate::profile::tools::dialect::{Capture, Detail};
use crate::profile::tools::installed::InstalledProfiler;
use crate::resolve::Profiler;
use crate::transport::{JobOutcome, Output, Session};

/// All that is needed to run the user's workload under one profiler on one board.
pub struct ProfileRun<'a> {
    pub request: &'a Request,
    pub work_dir: &'a WorkDir,
    pub profiler: &'a Profiler,
    pub options: &'a Options,
    /// The observer of jsetup's own steps, such as building an engine.
    pub observer: &'a dyn Observer,
    /// The observer of the program's output.
    pub stream: &'a dyn Observer,
}

/// The profiler and the command, both ready to start.
struct Prepared {
    tool: InstalledProfiler,
    command: Vec<String>,
    /// The path that the report will have on the board, without its suffix.
    stem: String,
}

/// The results that a run left on the board.
struct Collected {
    /// The path of the report on the controller.
    report: Option<PathBuf>,
    kernels: Vec<Kernel>,
    /// The reason why there are no kernels.
    error: Option<Error>,
}

impl ProfileRun<'_> {
    /// Profiles the workload as the user of `session`. A failed run is a `Profile` with an error;
    /// an `Err` means that the link was lost, or that the board has no place for a scratch folder.
    pub async fn profile(&self, session: &mut Session) -> Result<Profile> {
        let mut scratch = Scratch::open_for_any_user(session, self.observer).await?;
        let (mut notes, mut deferral) = (Vec::new(), None);
        let steps = async {
            let prepared = self.prepare(&mut scratch, &mut notes).await?;
            // From here to the clean-up, Ctrl-C stops only the program, so its report is not lost.
            deferral = Some(Deferral::begin());
            let finished = self.run(&mut scratch, &prepared, &mut notes).await?;
            let output = &finished.outcome.output;
            let collected = self
                .collect(&mut scratch, &prepared, output, &mut notes)
                .await?;
            let error = finished.classify(&collected.kernels, collected.error, &mut notes);
            Ok(Profile {
                workload: finished.workload,
                tool: finished.tool,
                version: prepared.tool.version,
                report: collected.report,
                kernels: collected.kernels,
                error,
                notes: notes.clone(),
            })
        };
        let result: Result<Profile> = steps.await;
        let profile = match result {
            Ok(profile) => profile,
            Err(error) if !scratch.session.is_usable() => return Err(error),
            Err(error) => Profile::failed(
                self.request.workload.name(),
                self.profiler.tool,
                error,
                notes,
            ),
        };
        scratch.close().await?;
        Ok(profile)
    }

    /// Checks that the output folder is writable, finds the profiler and its version, and works out
    /// the command to profile. For an ONNX model, that includes building its engine.
    async fn prepare(
        &self,
        scratch: &mut Scratch<'_>,
        notes: &mut Vec<String>,
    ) -> Result<Prepared> {
        check_writable(&self.options.out)?;
        let tool = InstalledProfiler::find(scratch, self.profiler, self.budget()).await?;
        let command = match &self.request.workload {
            Workload::Command(command) => command.clone(),
            Workload::Onnx { model, flags } => {
                model::build(&self.launcher(), scratch, model, flags).await?
            }
        };
        if self.request.launches.is_some() && self.profiler.tool != Tool::Ncu {
            notes.push(format!(
                "--launches limits only ncu (`--tool ncu`); {} records every launch",
                tool.name
            ));
        }
        let stem = format!("{}/profile", scratch.path);
        Ok(Prepared {
            tool,
            command,
            stem,
        })
    }

    /// Runs the command under the profiler. If the profiler refuses an optional flag, it is started
    /// again without that flag. The user's program starts at most once.
    async fn run(
        &self,
        scratch: &mut Scratch<'_>,
        prepared: &Prepared,
        notes: &mut Vec<String>,
    ) -> Result<FinishedRun> {
        let (tool, launcher) = (&prepared.tool, self.launcher());
        let capture = Capture {
            stem: &prepared.stem,
            detail: Detail::Full,
            launches: self.request.launch_limit(),
            tool_args: &self.request.tool_args,
            command: &prepared.command,
        };
        let title = title(&self.request.workload.name(), self.profiler.tool);
        let mut invocation = tool.invocation(&capture);
        loop {
            let command = tool.command(&invocation);
            let outcome = launcher.run(scratch, &title, &command, self.stream).await?;
            if outcome.timed_out || interrupt::is_pending() {
                return Ok(self.finished(outcome));
            }
            let (output, budget) = (&outcome.output, self.budget());
            let dropped = tool.drop_refused(scratch, &capture, &mut invocation, output, budget);
            match dropped.await? {
                Some(note) if !interrupt::is_pending() => notes.push(note),
                _ => return Ok(self.finished(outcome)),
            }
            self.stream
                .output(b"jsetup: trying again without that flag\n");
        }
    }

    /// Fetches the report, and reads its kernels. A report without kernels is fetched too, because
    /// it shows what the CPU did.
    async fn collect(
        &self,
        scratch: &mut Scratch<'_>,
        prepared: &Prepared,
        output: &Output,
        notes: &mut Vec<String>,
    ) -> Result<Collected> {
        let Prepared { tool, stem, .. } = prepared;
        let mut report = None;
        if let Some(suffix) = scratch.written(stem, tool.suffixes()).await? {
            let local = unused_path(&self.options.out, &self.request.workload.name(), suffix);
            scratch.fetch(&format!("{stem}.{suffix}"), &local).await?;
            notes.push(tool.viewer());
            report = Some(local);
        }
        let (kernels, error) = match tool.collect(scratch, stem, output, self.budget()).await {
            Ok(parsed) => {
                notes.extend(parsed.notes);
                (parsed.kernels, None)
            }
            Err(error) if !scratch.session.is_usable() => return Err(error),
            Err(error) => (Vec::new(), Some(error)),
        };
        Ok(Collected {
            report,
            kernels,
            error,
        })
    }

    fn finished(&self, outcome: JobOutcome) -> FinishedRun {
        FinishedRun {
            workload: self.request.workload.name(),
            tool: self.profiler.tool,
            launch_limit: self.request.launch_limit(),
            timeout: self.options.timeout,
            outcome,
            is_interrupted: interrupt::is_pending(),
        }
    }

    fn launcher(&self) -> Launcher<'_> {
        Launcher {
            work_dir: self.work_dir,
            timeout: self.options.timeout,
        }
    }

    fn budget(&self) -> TimeBudget {
        TimeBudget::new(self.options.timeout)
    }
}

/// Checks that a report can be saved in `folder`, so that this does not fail after an hour's run.
fn check_writable(folder: &Path) -> Result<()> {
    let file = std::fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
    file.map(drop).map_err(|error| {
        Error::io(format_args!("write in {}", folder.display()), &error)
            .help("choose another folder with --out")
    })
}

/// Returns an unused path for a new report, adding a number to `name` if it is taken or is reserved
/// for a proof's report. An earlier report is never replaced, because the user may want to compare
/// with it.
fn unused_path(folder: &Path, name: &str, suffix: &str) -> PathBuf {
    let mut path = folder.join(format!("{name}.{suffix}"));
    for number in 2.. {
        // The proofs own the names `cuda.*` and `mnist.*`, and remove such files.
        let is_reserved =
            (KnownWorkload::ALL.iter()).any(|it| path.file_stem() == Some(it.name().as_ref()));
        if path.symlink_metadata().is_err() && !is_reserved {
            break;
        }
        path.set_file_name(format!("{name}-{number}.{suffix}"));
    }
    path
}
