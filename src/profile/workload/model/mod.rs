//! Implements `--onnx` and `--engine`: gets the engine, times it without a profiler, and takes its
//! layers from a run of their own.

mod cache;
mod commands;
mod engine;
mod source;
mod timing;

use commands::Commands;
use engine::Engine;
pub use source::Source;
use timing::Timer;

use super::launcher::Launcher;
use crate::analysis::knowledge::knowledge;
use crate::analysis::record::{Precision, Record};
use crate::base::error::{Error, Result};
use crate::jetpack::catalog::catalog;
use crate::jetpack::facts::Facts;
use crate::profile::scratch::Scratch;
use crate::profile::tools::dialect::Window;
use crate::profile::tools::trtexec::Trtexec;

/// A model or an engine, with the way in which the user wants it built and timed.
pub struct Model {
    pub source: Source,
    /// The flags for trtexec, those for `--fp16`, `--int8` and `--shapes` included.
    pub flags: Vec<String>,
    /// Whether `--int8` is jsetup's own flag, and not only a `--trtexec-arg`.
    pub needs_int8: bool,
    /// The number of timed runs.
    pub repeats: u32,
    /// The warm-up and the length of each timed run.
    pub window: Window,
}

/// A model that has been timed.
pub struct TimedModel {
    /// The command that runs its engine under a profiler.
    pub command: Vec<String>,
    pub record: Record,
}

impl Model {
    /// Does all that comes before the profiler.
    pub async fn measure(
        &self,
        launcher: &Launcher<'_>,
        scratch: &mut Scratch<'_>,
        facts: &Facts,
        notes: &mut Vec<String>,
    ) -> Result<TimedModel> {
        notes.extend(self.check_int8(facts)?);
        let trtexec = Trtexec::find(scratch.session).await?;
        trtexec.check_flags(&self.flags)?;
        let commands = Commands {
            trtexec: &trtexec,
            flags: &self.flags,
        };
        let engine = Engine::get(launcher, scratch, &self.source, &commands, notes).await?;

        let mut record = Record::default();
        record.workload.model_sha256 = Some(engine.sha256.clone());
        record.workload.precision = self.precision(&trtexec, facts);
        if let Some(it) = &trtexec.version {
            // trtexec's own log has no build number, and the two must compare as equal.
            let version = format!("{}.{}.{}", it.major(), it.part(1), it.part(2));
            record.versions.insert("tensorrt".to_owned(), version);
        }
        if trtexec.exports_times() {
            let timer = Timer {
                model: self,
                launcher,
                commands: &commands,
                engine: &engine,
            };
            record.merge(timer.latency(scratch, notes).await?);
            record.merge(timer.layers(scratch, notes).await?);
        } else {
            notes.push("timing a model needs TensorRT 7 or later".to_owned());
        }
        Ok(TimedModel {
            command: commands.profiled(&engine.path),
            record,
        })
    }

    fn has(&self, flag: &str) -> bool {
        self.flags.iter().any(|it| it == flag)
    }

    /// Refuses `--int8` on a GPU without it, where TensorRT would only warn and build a slower
    /// engine. As a `--trtexec-arg` the flag is passed on, and this returns a note.
    fn check_int8(&self, facts: &Facts) -> Result<Option<String>> {
        if !self.has("--int8") || has_int8(facts) {
            return Ok(None);
        }
        let message = "this board's GPU has no INT8, which came with Xavier";
        match self.needs_int8 {
            true => Err(Error::invalid(message).help("use --fp16, its fastest precision")),
            false => Ok(Some(format!("{message}, so --int8 gains nothing"))),
        }
    }

    /// Returns the lowest precision that the flags allow the builder. It is unknown if the user
    /// built the engine, or if the model's own types decide.
    fn precision(&self, trtexec: &Trtexec, facts: &Facts) -> Option<Precision> {
        let is_typed = trtexec.is_11_or_later() || self.has("--stronglyTyped");
        if is_typed || !matches!(self.source, Source::Onnx(_)) {
            return None;
        }
        let allowed = [
            ("--int4", Precision::Int4),
            ("--int8", Precision::Int8),
            ("--best", Precision::Int8),
            ("--fp8", Precision::Fp8),
            ("--best", Precision::Fp16),
            ("--fp16", Precision::Fp16),
            ("--bf16", Precision::Bf16),
        ];
        let mut allowed = allowed.into_iter().filter(|(flag, _)| self.has(flag));
        let lowest = allowed.find(|(_, it)| *it != Precision::Int8 || has_int8(facts));
        Some(lowest.map_or(Precision::Fp32, |(_, precision)| precision))
    }
}

fn has_int8(facts: &Facts) -> bool {
    let sm = (facts.soc.as_deref()).and_then(|id| catalog().soc(id)?.sm);
    sm.is_none_or(|sm| knowledge().precisions.int8.is_in(sm))
}
