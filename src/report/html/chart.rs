//! Lays out the charts of the page. Their lines are SVG that stretches to any width, and their
//! labels are HTML, which stays readable on a phone.

use serde::Serialize;

use crate::analysis::record::Record;
use crate::analysis::telemetry::Sample;
use crate::analysis::units::time;

/// The width and the height of a chart's `viewBox`.
const SIZE: f64 = 1000.0;
const BINS: usize = 40;

#[derive(Serialize)]
pub struct Chart {
    title: String,
    /// The labels of the vertical axis, from the top down.
    y_labels: Vec<String>,
    /// The labels of the horizontal axis, evenly spaced.
    x_labels: Vec<String>,
    /// The points of each run's line, as SVG takes them. They are empty if a run has none.
    lines: Vec<String>,
    is_filled: bool,
}

/// Returns points as SVG takes them. Each coordinate is a fraction of its axis.
fn points(points: impl Iterator<Item = (f64, f64)>) -> String {
    let shown = points.map(|(x, y)| format!("{:.0},{:.0}", x * SIZE, (1.0 - y) * SIZE));
    Vec::from_iter(shown).join(" ")
}

/// Returns the histogram of the runs' latencies, if any run has them.
pub fn distribution(records: &[&Record]) -> Option<Chart> {
    let all = || records.iter().map(|record| &record.distribution_ns);
    let least = *all().flatten().min()?;
    // One slow inference must not squeeze all the others into the first bin.
    let nearly_all = all().filter_map(|it| it.get(it.len().saturating_sub(1) * 99 / 100));
    let span = nearly_all.max()?.saturating_sub(least).max(BINS as u64) as f64;
    let shares = Vec::from_iter(all().map(|latencies| {
        let mut bins = [0.0; BINS];
        for latency in latencies {
            let bin = ((latency - least) as f64 / span * BINS as f64) as usize;
            bins[bin.min(BINS - 1)] += 1.0 / latencies.len() as f64;
        }
        (!latencies.is_empty()).then_some(bins)
    }));
    let top = round_up(
        100.0
            * shares
                .iter()
                .flatten()
                .flatten()
                .copied()
                .fold(0.0, f64::max),
    );
    let outline = |bins: &[f64; BINS]| {
        let steps = bins.iter().enumerate().flat_map(|(bin, share)| {
            [bin, bin + 1].map(|edge| (edge as f64 / BINS as f64, share * 100.0 / top))
        });
        points([(0.0, 0.0)].into_iter().chain(steps).chain([(1.0, 0.0)]))
    };
    let [left, middle, right] = [0.0, 0.5, 1.0].map(|at| time((least as f64 + span * at) as u64));
    Some(Chart {
        title: "Share of the inferences, by latency".to_owned(),
        y_labels: y_labels(top, "%"),
        x_labels: vec![left, middle, format!("{right} or more")],
        lines: Vec::from_iter(
            shares
                .iter()
                .map(|it| it.as_ref().map(outline).unwrap_or_default()),
        ),
        is_filled: true,
    })
}

type Figure = fn(&Sample) -> Option<f64>;

/// Returns a chart for each of the board's figures that was sampled more than once.
pub fn over_time(records: &[&Record]) -> Vec<Chart> {
    let figures: [(&str, Figure); 6] = [
        ("GPU clock, in MHz", |it| it.gpu_mhz.map(f64::from)),
        ("Memory clock, in MHz", |it| it.memory_mhz.map(f64::from)),
        ("CPU clock, in MHz", |it| it.cpu_mhz.map(f64::from)),
        ("GPU load, in percent", |it| Some(it.gpu_load? * 100.0)),
        ("Power, in W", |it| Some(f64::from(it.power_mw?) / 1e3)),
        ("Temperature, in °C", |it| it.temperature_c),
    ];
    let charts = figures.map(|(title, figure)| line_chart(title, records, figure));
    charts.into_iter().flatten().collect()
}

fn line_chart(title: &str, records: &[&Record], figure: Figure) -> Option<Chart> {
    let samples = || records.iter().map(|record| &record.telemetry.samples);
    let has_clock = samples().flatten().all(|it| it.at_ms.is_some());
    let series = Vec::from_iter(samples().map(|samples| {
        let numbered = samples.iter().zip(0..);
        Vec::from_iter(numbered.filter_map(|(sample, number)| {
            let x = sample.at_ms.filter(|_| has_clock).unwrap_or(number);
            Some((x as f64, figure(sample)?.max(0.0)))
        }))
    }));
    let highest =
        |part: fn(&(f64, f64)) -> f64| series.iter().flatten().map(part).fold(0.0, f64::max);
    let (end, top) = (highest(|it| it.0), round_up(highest(|it| it.1)));
    let x_label = |at: f64| match has_clock {
        true => format!("{} s", (end * at / 100.0).round() / 10.0),
        false => format!("sample {:.0}", end * at + 1.0),
    };
    let line = |series: &Vec<(f64, f64)>| points(series.iter().map(|(x, y)| (x / end, y / top)));
    (end > 0.0).then(|| Chart {
        title: title.to_owned(),
        y_labels: y_labels(top, ""),
        x_labels: [0.0, 0.5, 1.0].map(x_label).into(),
        lines: series.iter().map(line).collect(),
        is_filled: false,
    })
}

fn y_labels(top: f64, unit: &str) -> Vec<String> {
    [top, top / 2.0, 0.0].map(|it| format!("{it}{unit}")).into()
}

/// Returns the round number at which an axis ends that must reach `value`.
fn round_up(value: f64) -> f64 {
    let scale = 10f64.powf(value.max(1.0).log10().floor());
    let ends = [1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 8.0, 10.0].map(|step| step * scale);
    // Shares that add up to a round number may exceed it by a rounding error.
    ends.into_iter()
        .find(|end| *end >= value - 1e-6)
        .unwrap_or(value)
}
