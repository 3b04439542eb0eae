//! One profiler run of the user's workload, in four steps: prepare, run, collect and classify.

use super::board_state::BoardState;
use super::classify::{FinishedRun, title};
use super::container::Surroundings;
use super::description::describe;
use super::launcher::{Launcher, Watch};
use super::output::{check_writable, download, save_record, unused_path};
use super::request::{Request, Workload};
use super::result::Profile;
use super::samples::Samples;
use super::service::Service;
use super::site::Site;
use super::work_dir::WorkDir;
use crate::analysis::record::Record;
use crate::base::error::{Error, Result};
use crate::base::interrupt::{self, Deferral};
use crate::base::operator::Observer;
use crate::jetpack::catalog::Tool;
use crate::jetpack::facts::Facts;
use crate::profile::options::Options;
use crate::profile::scratch::{Scratch, TimeBudget};
use crate::profile::tools::dialect::{Capture, Detail};
use crate::profile::tools::installed::InstalledProfiler;
use crate::resolve::Profiler;
use crate::transport::{JobOutcome, Output, Session};

const SAMPLE_EVERY_MS: u32 = 200;

/// All that is needed to run the user's workload under one profiler on one board.
pub struct ProfileRun<'a> {
    pub request: &'a Request,
    /// The target's name.
    pub target: &'a str,
    pub facts: &'a Facts,
    pub work_dir: &'a WorkDir,
    pub profiler: &'a Profiler,
    pub options: &'a Options,
    /// The observer of jsetup's own steps, such as building an engine.
    pub observer: &'a dyn Observer,
    /// The observer of the program's output.
    pub stream: &'a dyn Observer,
}

/// The profiler and its site, both ready to start.
struct Prepared {
    tool: InstalledProfiler,
    site: Site,
    /// The path that the report will have on the board, without its suffix.
    stem: String,
}

impl ProfileRun<'_> {
    /// Profiles the workload as the user of `session`. A failed run is a `Profile` with an error;
    /// an `Err` means that the link was lost, or that the board has no place for a scratch folder.
    pub async fn profile(&self, session: &mut Session) -> Result<Profile> {
        let mut scratch = Scratch::open_for_any_user(session, self.observer).await?;
        let mut profile = Profile::new(self.request.workload.name(), self.profiler.tool);
        let mut record = describe(self.request, self.target, self.facts);
        let mut deferral = None;
        let steps = async {
            let prepared = self
                .prepare(&mut scratch, &mut profile, &mut record)
                .await?;
            // From here to the clean-up, Ctrl-C stops only the program, so its report is not lost.
            deferral = Some(Deferral::begin());
            let finished = (self.run(&mut scratch, &prepared, &mut profile, &mut record)).await?;
            let output = &finished.outcome.output;
            let collect = self.collect(&mut scratch, &prepared, output, &mut profile, &mut record);
            let report_error = collect.await?;
            profile.error = finished.classify(&profile.kernels, report_error, &mut profile.notes);
            self.download(&mut scratch, &prepared.site, &mut profile)
                .await
        };
        let result: Result<()> = steps.await;
        match result {
            Err(error) if !scratch.session.is_usable() => return Err(error),
            result => profile.error = profile.error.take().or(result.err()),
        }
        // The figures of a failed run would pass for a result, but a model's timing stands alone.
        if profile.error.is_none() || !record.repeats.is_empty() {
            match save_record(&self.options.out, &self.request.label(), &record) {
                Ok(path) => profile.record = Some((path, record)),
                Err(error) => profile.later_errors.push(error),
            }
        }
        scratch.close().await?;
        Ok(profile)
    }

    /// Checks that the output folder is writable, finds the profiler and its version, and works out
    /// what to profile. For a model, that includes building and timing its engine.
    async fn prepare(
        &self,
        scratch: &mut Scratch<'_>,
        profile: &mut Profile,
        record: &mut Record,
    ) -> Result<Prepared> {
        let (request, notes) = (self.request, &mut profile.notes);
        check_writable(&self.options.out)?;
        let mut tool = InstalledProfiler::find(scratch, self.profiler, self.budget()).await?;
        if request.kernel.is_some() {
            tool.read_help(scratch, self.budget()).await?;
        }
        if request.window.delay > 0 && !tool.keeps_time() {
            let message = format!("{} cannot wait for a --delay", tool.name);
            return Err(Error::invalid(message)
                .help("use --tool nsys; ncu skips launches with --tool-arg=--launch-skip=N"));
        }
        let version = tool.version.iter();
        (record.versions).extend(version.map(|it| (tool.name.to_owned(), it.to_string())));
        profile.version = tool.version.clone();

        let site = match &request.workload {
            Workload::Command(command) => Site::Board(command.clone()),
            Workload::Model(model) => {
                let launcher = self.launcher();
                let timed = model.measure(&launcher, scratch, self.facts, notes).await?;
                // trtexec's TensorRT may not be the one that the facts tell of.
                record.versions.extend(timed.record.versions.clone());
                record.merge(timed.record);
                Site::Board(timed.command)
            }
            Workload::Container(container) => {
                let has_files = request.upload.is_some() || !request.downloads.is_empty();
                let around = Surroundings {
                    profiler: &tool.program,
                    shared: format!("{}/shared", scratch.path),
                    folder: (has_files || request.cwd.is_some()).then_some(&*self.work_dir.folder),
                    user: &self.work_dir.user,
                    env: &request.env,
                    as_root: self.needs_root(),
                };
                Site::Container(container.prepare(scratch.session, around).await?)
            }
            Workload::Service(unit) => {
                notes.push("the report holds the service's own environment variables".to_owned());
                Site::Service {
                    service: Service::find(scratch.session, unit).await?,
                    variables: self.work_dir.environment.assignments_of(&request.env),
                    as_root: self.needs_root(),
                }
            }
        };
        if request.launches.is_some() && self.profiler.tool != Tool::Ncu {
            notes.push(format!(
                "--launches limits only ncu (`--tool ncu`); {} records every launch",
                tool.name
            ));
        }
        let stem = format!("{}/profile", scratch.path);
        Ok(Prepared { tool, site, stem })
    }

    /// Runs the workload under the profiler, and samples the board meanwhile unless a model's timed
    /// runs have done that.
    async fn run(
        &self,
        scratch: &mut Scratch<'_>,
        prepared: &Prepared,
        profile: &mut Profile,
        record: &mut Record,
    ) -> Result<FinishedRun> {
        let (window, is_sampled) = (self.request.window, record.repeats.is_empty());
        let watch = Watch {
            sample_every_ms: is_sampled.then_some(SAMPLE_EVERY_MS),
            ends_after: window.end(),
            stops: !prepared.tool.keeps_time(),
            clean_up: prepared.site.clean_up(),
        };
        let before = BoardState::read(scratch.session).await?;
        let outcome = self.capture(scratch, prepared, &watch, profile).await?;
        let is_interrupted = interrupt::is_pending();
        if is_sampled {
            let after = BoardState::read(scratch.session).await?;
            let samples = Samples::read(scratch).await?.within(window);
            record.merge(before.record(&after, samples, &mut profile.notes));
        }
        let elapsed = scratch.take(&format!("{}/elapsed", scratch.path)).await?;
        Ok(FinishedRun {
            workload: self.request.workload.name(),
            tool: self.profiler.tool,
            launch_limit: self.request.launch_limit(),
            timeout: self.options.timeout,
            outcome,
            is_interrupted,
            has_had_its_time: elapsed.is_some(),
        })
    }

    /// Starts the profiler. If it refuses an optional flag, it is started again without that flag.
    /// The user's program starts at most once.
    async fn capture(
        &self,
        scratch: &mut Scratch<'_>,
        Prepared { tool, site, stem }: &Prepared,
        watch: &Watch,
        profile: &mut Profile,
    ) -> Result<JobOutcome> {
        let capture = Capture {
            stem,
            detail: Detail::Full,
            launches: self.request.launch_limit(),
            kernel: self.request.kernel.as_deref(),
            window: self.request.window,
            tool_args: &self.request.tool_args,
            command: site.program(),
        };
        let mut invocation = tool.invocation(&Capture {
            stem: &site.stem(&scratch.path),
            ..capture
        });
        // Each further try would restart a service twice more.
        if let Site::Service { .. } = site {
            let settled = tool.settle_flags(scratch, &capture, &mut invocation, self.budget());
            profile.notes.extend(settled.await?);
        }
        let (title, launcher) = (title(&profile.workload, profile.tool), self.launcher());
        loop {
            let command = site.open(scratch, tool.command(&invocation)).await?;
            let outcome = (launcher.start(scratch, &title, &command, watch, self.stream)).await?;
            let cleaned = site.close(scratch, self.budget()).await?;
            profile.later_errors.extend(cleaned.err());
            if outcome.timed_out || interrupt::is_pending() {
                return Ok(outcome);
            }
            let (output, budget) = (&outcome.output, self.budget());
            let dropped = tool.drop_refused(scratch, &capture, &mut invocation, output, budget);
            match dropped.await? {
                Some(note) if !interrupt::is_pending() => profile.notes.push(note),
                _ => return Ok(outcome),
            }
            self.stream
                .output(b"jsetup: trying again without that flag\n");
        }
    }

    /// Fetches the report and reads it. A report without kernels is fetched too, because it shows
    /// what the CPU did; the reason why it has none is returned.
    async fn collect(
        &self,
        scratch: &mut Scratch<'_>,
        Prepared { tool, stem, .. }: &Prepared,
        output: &Output,
        profile: &mut Profile,
        record: &mut Record,
    ) -> Result<Option<Error>> {
        let (out, notes) = (&self.options.out, &mut profile.notes);
        if let Some(suffix) = scratch.written(stem, tool.suffixes()).await? {
            let local = unused_path(out, &self.request.label(), &format!(".{suffix}"));
            scratch.fetch(&format!("{stem}.{suffix}"), &local).await?;
            notes.push(tool.viewer());
            profile.report = Some(local);
        }
        let parsed = match tool.collect(scratch, stem, output, self.budget()).await {
            Ok(parsed) => parsed,
            Err(error) if !scratch.session.is_usable() => return Err(error),
            Err(error) => {
                notes.extend(self.why_none());
                return Ok(Some(error));
            }
        };
        record.merge(tool.record(scratch, &parsed, out, notes).await?);
        notes.extend(parsed.notes);
        profile.kernels = parsed.kernels;
        Ok(None)
    }

    /// Returns a note on the flag that may have kept every kernel out of the report.
    fn why_none(&self) -> Option<String> {
        match (&self.request.kernel, self.request.window.end()) {
            (Some(pattern), _) => Some(format!(
                "ncu looked only at kernels whose names match `{pattern}`"
            )),
            (None, None) if self.request.window.delay == 0 => None,
            (None, _) => {
                Some("kernels before --delay, or after --duration, are not recorded".into())
            }
        }
    }

    /// Brings back the files of `--download`. One that is missing does not keep the others.
    async fn download(
        &self,
        scratch: &mut Scratch<'_>,
        site: &Site,
        profile: &mut Profile,
    ) -> Result<()> {
        let (folder, help) = match site {
            Site::Board(_) => (None, "a relative path starts at --cwd"),
            Site::Container(_) => (
                None,
                "have the container write it in --cwd, which is mounted",
            ),
            Site::Service { service, .. } => (
                (service.folder.as_ref()).filter(|_| self.request.cwd.is_none()),
                "a relative path starts at --cwd, or else at the service's own folder",
            ),
        };
        for path in &self.request.downloads {
            let path = match folder.filter(|_| !path.starts_with(['/', '~'])) {
                Some(folder) => format!("{folder}/{path}"),
                None => self.work_dir.path_of(path),
            };
            match download(scratch, &path, &self.options.out, help, &mut profile.notes).await {
                Ok(local) => profile.downloads.push(local),
                Err(error) if !scratch.session.is_usable() => return Err(error),
                Err(error) if profile.error.is_some() => profile.notes.push(error.message),
                Err(error) => profile.later_errors.push(error),
            }
        }
        Ok(())
    }

    /// Whether a container or a service must run as root, whichever user it usually has.
    pub fn needs_root(&self) -> bool {
        self.request.as_root || self.profiler.tool != Tool::Nsys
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
