//! The runs of an engine that no profiler watches: those that time it, and one for its layers.

use super::Model;
use super::commands::Commands;
use super::engine::Engine;
use crate::analysis::read::{trtexec_json, trtexec_log};
use crate::analysis::record::{Record, Timing};
use crate::base::cause::Cause;
use crate::base::error::{Error, Result};
use crate::base::text::without_redraws;
use crate::profile::scratch::Scratch;
use crate::profile::workload::board_state::BoardState;
use crate::profile::workload::launcher::{Launcher, Watch, timeout_error};
use crate::profile::workload::samples::Samples;

const SAMPLE_EVERY_MS: u32 = 100;

/// A timer runs one engine without a profiler.
pub struct Timer<'a> {
    pub model: &'a Model,
    pub launcher: &'a Launcher<'a>,
    pub commands: &'a Commands<'a>,
    pub engine: &'a Engine,
}

impl Timer<'_> {
    /// Times the engine in as many processes as the user asked for, and samples the board meanwhile.
    /// Runs differ more from each other than the inferences of one run do.
    pub async fn latency(
        &self,
        scratch: &mut Scratch<'_>,
        notes: &mut Vec<String>,
    ) -> Result<Record> {
        let (mut record, mut samples) = (Record::default(), Samples::default());
        let before = BoardState::read(scratch.session).await?;
        let watch = Watch {
            sample_every_ms: Some(SAMPLE_EVERY_MS),
            ..Watch::default()
        };
        let repeats = self.model.repeats;
        for number in 1..=repeats {
            let times = format!("{}/times-{number}.json", scratch.path);
            let command = (self.commands).timed(&self.engine.path, self.model.window, &times);
            let title = format!("timing the engine, run {number} of {repeats}");
            let log = self.run(scratch, &title, &command, &watch).await?;
            let mut run = trtexec_log::read(&log).unwrap_or_default();
            let exported = scratch.take(&times).await?.unwrap_or_default();
            let exported = trtexec_json::read(&exported).unwrap_or_default();
            // Older exports hold the warm-up too, so the log's summary comes first.
            let traced = exported.repeats.into_iter().next();
            let summary = run.repeats.pop().or(traced.clone()).ok_or_else(|| {
                Error::new(Cause::CommandFailed, "trtexec timed no inference")
                    .help("leave out any --trtexec-arg that skips inference")
                    .output(without_redraws(&log))
            })?;
            samples.append(Samples::read(scratch).await?.last(length_ms(&summary)));
            // The log of TensorRT 7 does not time the copies.
            let traced = traced.unwrap_or_default();
            record.repeats.push(Timing {
                h2d_ns: summary.h2d_ns.or(traced.h2d_ns),
                d2h_ns: summary.d2h_ns.or(traced.d2h_ns),
                enqueue_ns: summary.enqueue_ns.or(traced.enqueue_ns),
                period_s: None,
                ..summary
            });
            record.merge(Record {
                board: run.board,
                distribution_ns: exported.distribution_ns,
                ..Record::default()
            });
        }
        let after = BoardState::read(scratch.session).await?;
        record.merge(before.record(&after, samples, notes));
        Ok(record)
    }

    /// Times and describes the layers. The latency stands without them, so a failure is only a note.
    pub async fn layers(
        &self,
        scratch: &mut Scratch<'_>,
        notes: &mut Vec<String>,
    ) -> Result<Record> {
        let [times, details] = ["layer-times", "layers"].map(|it| format!("{}/{it}", scratch.path));
        let command = self.commands.layers(&self.engine.path, &times, &details);
        let watch = Watch::default();
        let ran = (self.run(scratch, "timing the layers", &command, &watch)).await;
        let mut record = Record::default();
        match ran {
            Err(error) if !scratch.session.is_usable() => return Err(error),
            Err(error) => notes.push(format!("the record has no layers: {}", error.message)),
            Ok(_) => {
                for path in [times, details] {
                    let text = scratch.take(&path).await?;
                    match text.as_deref().map(trtexec_json::read) {
                        Some(Ok(part)) => record.merge(part),
                        Some(Err(error)) => notes.push(format!(
                            "an export of trtexec's layers is left out: {}",
                            error.message
                        )),
                        None => {}
                    }
                }
            }
        }
        let uses_dla = (self.model.flags.iter()).any(|flag| flag.starts_with("--useDLACore"));
        if let Some(path) = self.engine.build_log.as_ref().filter(|_| uses_dla) {
            let log = scratch.read(path).await?.text();
            record.dla_fallbacks = trtexec_log::read(&log).unwrap_or_default().dla_fallbacks;
        }
        Ok(record)
    }

    /// Runs trtexec, and returns its log.
    async fn run(
        &self,
        scratch: &mut Scratch<'_>,
        title: &str,
        command: &[String],
        watch: &Watch,
    ) -> Result<String> {
        let (launcher, observer) = (self.launcher, scratch.observer);
        let ran = (launcher.run(scratch, title, command, watch, observer)).await?;
        let log = ran.output.text();
        match ran.output.status {
            _ if ran.timed_out => Err(timeout_error(title, launcher.timeout, &ran.output)),
            0 => Ok(log),
            status => {
                let message = format!(
                    "trtexec could not run the engine (exit status {status}); no profiler had started yet"
                );
                Err(Error::new(Cause::CommandFailed, message).output(without_redraws(&log)))
            }
        }
    }
}

/// Returns how long a run's timed inferences took. Loading the engine and warming up came before.
fn length_ms(timing: &Timing) -> u64 {
    let seconds = timing.inferences.zip(timing.throughput_per_s);
    seconds.map_or(u64::MAX, |(count, rate)| (count as f64 / rate * 1e3) as u64)
}
