//! Reads the samples of tegrastats that the board took beside a run.

use crate::analysis::read::tegrastats;
use crate::analysis::telemetry::{Sample, Telemetry};
use crate::base::error::Result;
use crate::profile::scratch::Scratch;
use crate::profile::tools::dialect::Window;

/// A series of samples, whose times count from the board's boot.
#[derive(Default)]
pub struct Samples {
    began_ms: u64,
    samples: Vec<Sample>,
}

impl Samples {
    /// Takes the samples of the last command that the launcher ran.
    pub async fn read(scratch: &mut Scratch<'_>) -> Result<Self> {
        let text = scratch.take(&format!("{}/samples", scratch.path)).await?;
        Ok(Self::parse(&text.unwrap_or_default()))
    }

    /// Parses what `sample` in `helpers.sh` prints. A last line without its end was cut off.
    fn parse(text: &str) -> Self {
        let milliseconds = |uptime: &str| Some((uptime.parse::<f64>().ok()? * 1e3).round() as u64);
        let mut lines = (text.split_inclusive('\n')).filter_map(|line| line.strip_suffix('\n'));
        let began_ms = lines.next().and_then(milliseconds).unwrap_or_default();
        let samples = lines.filter_map(|line| {
            let mut parts = line.splitn(3, ' ');
            let (uptime, hertz) = (parts.next()?, parts.next()?.parse::<u64>().ok());
            let sample = tegrastats::sample(parts.next()?)?;
            let megahertz = hertz.and_then(|hertz| u32::try_from(hertz / 1_000_000).ok());
            Some(Sample {
                at_ms: Some(milliseconds(uptime)?),
                gpu_mhz: sample.gpu_mhz.or(megahertz),
                ..sample
            })
        });
        Self {
            began_ms,
            samples: samples.collect(),
        }
    }

    /// Keeps the samples of the last `milliseconds`.
    pub fn last(mut self, milliseconds: u64) -> Self {
        let end = self.samples.last().and_then(|sample| sample.at_ms);
        let start = end.map(|end| end.saturating_sub(milliseconds));
        self.samples.retain(|sample| sample.at_ms >= start);
        self
    }

    /// Keeps the samples of the time in which the profiler recorded.
    pub fn within(mut self, window: Window) -> Self {
        let at = |seconds: u32| self.began_ms + u64::from(seconds) * 1000;
        let recorded = at(window.delay)..=window.end().map_or(u64::MAX, at);
        (self.samples).retain(|sample| sample.at_ms.is_some_and(|at| recorded.contains(&at)));
        self
    }

    pub fn append(&mut self, mut later: Self) {
        self.samples.append(&mut later.samples);
    }

    pub fn into_telemetry(mut self) -> Telemetry {
        let first = self.samples.first().and_then(|sample| sample.at_ms);
        for sample in &mut self.samples {
            sample.at_ms = (sample.at_ms.zip(first)).map(|(at, first)| at.saturating_sub(first));
        }
        Telemetry::new(None, self.samples)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LOG: &str = "100.00\n\
        100.50 306000000 RAM 1/8MB (lfb 1x4MB) CPU [1%@729] GR3D_FREQ 0%\n\
        101.50 612000000 RAM 1/8MB (lfb 1x4MB) CPU [1%@729] GR3D_FREQ 99%\n\
        101.60 - Error: not a sample\n\
        102.50 612000000 RAM 1/8MB (lfb 1x4MB) CPU [1%@729] GR3D_FREQ 99%@[608]\n\
        103.50 - RAM 1/8MB (lfb 1x4MB) CPU [1%@729] GR3D_FREQ 0%\n\
        104.50 612000000 RAM 1/8MB (lfb 1x4MB) CPU [1%@729] GR3D_FREQ 99%@[6";

    fn clocks(samples: Samples) -> Vec<(u64, Option<u32>)> {
        let samples = samples.into_telemetry().samples;
        Vec::from_iter(samples.iter().map(|it| (it.at_ms.unwrap(), it.gpu_mhz)))
    }

    #[test]
    fn the_clock_comes_from_sysfs_where_tegrastats_hides_it() {
        assert_eq!(
            clocks(Samples::parse(LOG).last(2000)),
            [(0, Some(612)), (1000, Some(608)), (2000, None)]
        );
    }

    #[test]
    fn the_delay_and_the_writing_of_the_report_are_left_out() {
        let window = Window {
            delay: 1,
            duration: Some(2),
        };
        assert_eq!(
            clocks(Samples::parse(LOG).within(window)),
            [(0, Some(612)), (1000, Some(608))]
        );
        assert_eq!(clocks(Samples::parse("").within(window)), []);
    }
}
