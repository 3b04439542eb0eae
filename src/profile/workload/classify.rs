//! Decides whether a finished profiler run has failed, and why. Nothing here touches the board.

use std::time::Duration;

use super::launcher::timeout_error;
use crate::analysis::kernel::Kernel;
use crate::base::cause::Cause;
use crate::base::error::Error;
use crate::base::text::{count, without_redraws};
use crate::jetpack::catalog::Tool;
use crate::transport::JobOutcome;

/// A profiler run that has ended, with the limits that it ran under.
pub struct FinishedRun {
    /// The name of the program or model.
    pub workload: String,
    pub tool: Tool,
    pub launch_limit: u32,
    pub timeout: Duration,
    pub outcome: JobOutcome,
    /// Whether the user stopped the run with Ctrl-C.
    pub is_interrupted: bool,
    /// Whether the run lasted to the end of `--duration`.
    pub has_had_its_time: bool,
}

/// Returns the phrase, such as "profiling train.py with ncu", that names a run in progress and
/// error messages.
pub fn title(workload: &str, tool: Tool) -> String {
    format!("profiling {workload} with {}", tool.name())
}

impl FinishedRun {
    /// Returns the run's error, if it failed, and adds notes about the limits that it reached. A
    /// timeout is no failure if ncu had already profiled all its launches. `report_error` is the
    /// error from reading the report, if that gave no `kernels`.
    pub fn classify(
        &self,
        kernels: &[Kernel],
        report_error: Option<Error>,
        notes: &mut Vec<String>,
    ) -> Option<Error> {
        let (name, tool, output) = (&self.workload, self.tool.name(), &self.outcome.output);
        let launches: u64 = kernels.iter().map(|kernel| kernel.launches).sum();
        let is_complete = self.tool == Tool::Ncu && launches == u64::from(self.launch_limit);
        if is_complete {
            let launches = count(self.launch_limit as usize, "kernel run");
            notes.push(format!(
                "ncu stopped after {launches}; --launches N changes that"
            ));
        }

        if self.was_ended_on_time() && (report_error.is_none() || !self.outcome.timed_out) {
            report_error
        } else if self.outcome.timed_out && is_complete {
            notes.push(format!("{name} was then ended, as --timeout ran out"));
            report_error
        } else if self.outcome.timed_out {
            Some(timeout_error(&title(name, self.tool), self.timeout, output))
        } else if self.is_interrupted && report_error.as_ref().is_some_and(Error::is_vague) {
            let message = format!("{name} was stopped before {tool} saw a kernel");
            Some(Error::new(Cause::Interrupted, message))
        } else if output.status != 0 && !self.is_interrupted {
            let status = output.status;
            let message = format!("{name} failed under {tool}, which exited with status {status}");
            // nvprof gives its reason in a log file, and the report's error holds that file.
            let printed =
                report_error.map_or_else(|| without_redraws(&output.text()), |error| error.output);
            Some(Error::new(Cause::CommandFailed, message).output(printed))
        } else {
            report_error
        }
    }

    /// Whether `--duration` ended the program, whose exit status then says nothing. nsys may still
    /// be writing its report at that time after a crash, so there only a signal counts.
    fn was_ended_on_time(&self) -> bool {
        let by_signal = [130, 137, 143].contains(&self.outcome.output.status);
        self.has_had_its_time && (self.tool != Tool::Nsys || by_signal)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transport::Output;

    #[test]
    fn the_cause_follows_from_how_the_run_ended_and_what_it_saw() {
        let (exited, timed_out) = ((false, false, false), (true, false, false));
        let (stopped, on_time) = ((false, true, false), (false, false, true));
        for (
            tool,
            (timed_out, is_interrupted, has_had_its_time),
            status,
            launches,
            cause,
            note_count,
        ) in [
            (Tool::Nsys, exited, 0, 5, None, 0),
            (Tool::Nsys, exited, 0, 0, Some("no-kernels-profiled"), 0),
            (Tool::Nsys, exited, 1, 5, Some("command-failed"), 0),
            (Tool::Nsys, timed_out, 137, 5, Some("timeout"), 0),
            (Tool::Ncu, timed_out, 137, 4, Some("timeout"), 0),
            (Tool::Ncu, timed_out, 137, 5, None, 2),
            (Tool::Ncu, exited, 0, 5, None, 1),
            (Tool::Nsys, stopped, 130, 5, None, 0),
            (Tool::Nsys, stopped, 130, 0, Some("interrupted"), 0),
            (Tool::Nsys, on_time, 143, 5, None, 0),
            (Tool::Nsys, on_time, 143, 0, Some("no-kernels-profiled"), 0),
            (Tool::Nsys, on_time, 1, 5, Some("command-failed"), 0),
            (Tool::Nsys, exited, 143, 5, Some("command-failed"), 0),
            (Tool::Nvprof, on_time, 9, 5, None, 0),
        ] {
            let output = Output {
                status,
                ..Output::default()
            };
            let run = FinishedRun {
                workload: "train.py".to_owned(),
                tool,
                launch_limit: 5,
                timeout: Duration::from_secs(9),
                outcome: JobOutcome {
                    output,
                    timed_out,
                    afterwards: Vec::new(),
                },
                is_interrupted,
                has_had_its_time,
            };
            let kernels = Vec::from_iter((launches > 0).then(|| Kernel {
                name: "gemm".to_owned(),
                launches,
                duration_ns: 1,
                graph: false,
            }));
            let report_error =
                (launches == 0).then(|| Error::new(Cause::NoKernelsProfiled, "none"));
            let mut notes = Vec::new();
            let error = run.classify(&kernels, report_error, &mut notes);
            assert_eq!(
                (error.as_ref().map(|error| error.cause.clone()), notes.len()),
                (cause.map(Cause::from), note_count),
                "{tool}, status {status}, {launches} launches"
            );
        }
    }
}
