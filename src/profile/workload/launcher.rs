//! Starts commands on the board in the user's working folder, with the user's environment
//! variables.

use std::time::Duration;

use super::work_dir::WorkDir;
use crate::base::cause::Cause;
use crate::base::error::{Error, Result};
use crate::base::operator::Observer;
use crate::base::text::{count, without_redraws};
use crate::profile::scratch::Scratch;
use crate::transport::{ForegroundJob, JobOutcome, Output, Script, shell};

/// Runs the commands that use the user's program or model. Each command gets the full `timeout`,
/// and Ctrl-C can stop it.
pub struct Launcher<'a> {
    pub work_dir: &'a WorkDir,
    pub timeout: Duration,
}

/// A watch is what the board does beside one command.
#[derive(Default)]
pub struct Watch {
    /// How often tegrastats samples the board, if it does.
    pub sample_every_ms: Option<u32>,
    /// The seconds after which the time to profile is over.
    pub ends_after: Option<u32>,
    /// Whether the command is then stopped, because the profiler cannot do that itself.
    pub stops: bool,
    /// The script that the board runs after the command, however that ends, and even if jsetup is
    /// gone by then. Without one, a run as root hands the files that it made to the user.
    pub clean_up: Option<Script>,
}

impl Launcher<'_> {
    /// Runs a command once the board's profiler lock is free, and waits for its clean-up.
    /// `listener` gets its output.
    pub async fn run(
        &self,
        scratch: &mut Scratch<'_>,
        title: &str,
        command: &[String],
        watch: &Watch,
        listener: &dyn Observer,
    ) -> Result<JobOutcome> {
        let outcome = self.start(scratch, title, command, watch, listener).await?;
        if watch.clean_up.is_some() || self.hands_back(scratch) {
            wait_for_clean_up(scratch).await?;
        }
        Ok(outcome)
    }

    /// Runs a command like [`Self::run`], but returns while its clean-up may still be going on.
    pub async fn start(
        &self,
        scratch: &mut Scratch<'_>,
        title: &str,
        command: &[String],
        watch: &Watch,
        listener: &dyn Observer,
    ) -> Result<JobOutcome> {
        scratch.take_lock().await?;
        listener.activity(title);
        let job = ForegroundJob {
            scratch: &scratch.path,
            script: self.script(scratch, watch, command),
            timeout: self.timeout,
            is_stoppable: true,
        };
        let outcome = job.run(scratch.session, listener).await;
        listener.activity("reading the results");
        outcome
    }

    fn hands_back(&self, scratch: &Scratch<'_>) -> bool {
        scratch.session.login.is_root && !["", "root"].contains(&self.work_dir.user.as_str())
    }

    fn script(&self, scratch: &Scratch<'_>, watch: &Watch, command: &[String]) -> Script {
        let WorkDir {
            user, home, folder, ..
        } = self.work_dir;
        let hand_back = (watch.clean_up.is_none() && self.hands_back(scratch)).then(|| {
            shell!("lib/hand-back.sh", "proof/profile/hand-back.sh").args([user, home, folder])
        });
        let clean_up = watch.clean_up.as_ref().or(hand_back.as_ref());
        let or_empty = |number: Option<u32>| number.map(|it| it.to_string()).unwrap_or_default();
        // A power cut would leave these caches root's, in the way of the user's later runs.
        let for_root = [
            "PYTHONDONTWRITEBYTECODE=1".to_owned(),
            format!("CUDA_CACHE_PATH={}/../cuda-cache", scratch.path),
        ];
        shell!(
            "lib/process.sh",
            "lib/gpu-folder.sh",
            "proof/profile/helpers.sh",
            "proof/profile/run.sh"
        )
        .args([&scratch.path, folder])
        .arg(clean_up.map(Script::text).unwrap_or_default())
        .args([watch.sample_every_ms, watch.ends_after].map(or_empty))
        .arg(watch.stops)
        .arg(hand_back.as_ref().map_or("", |_| user))
        .args(for_root.iter().filter(|_| scratch.session.login.is_root))
        .args(self.work_dir.environment.assignments())
        .arg("--")
        .args(command)
    }
}

/// Waits until the board has cleaned up after the last command, and fails if it could not.
pub async fn wait_for_clean_up(scratch: &mut Scratch<'_>) -> Result<()> {
    let wait = shell!("proof/profile/guard-wait.sh").arg(&scratch.path);
    let waited = scratch.session.run(&wait.slow()).await?;
    waited.check("clean up after the run").map(drop)
}

/// Returns the error for a command that ran out of time. `title` names the activity, such as
/// "profiling train.py with ncu".
pub fn timeout_error(title: &str, timeout: Duration, output: &Output) -> Error {
    let seconds = count(timeout.as_secs() as usize, "second");
    Error::new(Cause::Timeout, format!("gave up {title} after {seconds}"))
        .help("raise --timeout, or end a program that never ends with --duration")
        .output(without_redraws(&output.text()))
}
