//! Reads the lines of tegrastats, from the Nano to Thor. Any field but the memory may be missing.

use std::collections::BTreeMap;

use super::rows;
use crate::analysis::knowledge::knowledge;
use crate::analysis::record::{Board, Record};
use crate::analysis::telemetry::{Sample, Telemetry};

/// Reads a whole log, unless it has no sample.
pub(super) fn parse(text: &str) -> Option<super::Parsed> {
    let mut lines = Vec::from_iter(rows::lines(text).filter(|line| line.contains("RAM ")));
    // Ctrl-C often ends a log in the middle of a line, whose last number may then lack digits.
    let words = |line: &&str| line.split_whitespace().count();
    let is_partial = match lines[..] {
        [.., before, last] => words(&last) < words(&before) && !text.ends_with('\n'),
        _ => false,
    };
    lines.truncate(lines.len() - usize::from(is_partial));
    let (mut started_at_s, mut first) = (None, None);
    let mut samples = Vec::new();
    for line in lines {
        let Some(mut sample) = sample(line) else {
            continue;
        };
        first.get_or_insert(line);
        if let Some(now) = line.split("RAM ").next().and_then(rows::clock_time) {
            let seconds = now - *started_at_s.get_or_insert(now);
            sample.at_ms = u64::try_from(seconds * 1000).ok();
        }
        samples.push(sample);
    }
    spread_within_seconds(&mut samples);
    let first = first?.to_lowercase();
    let mut chips = knowledge().chips.iter();
    let chip = chips.find(|chip| {
        chip.tegrastats_marks
            .iter()
            .any(|mark| first.contains(mark))
    });
    let note = "the last line of tegrastats is cut off, and is left out";
    let record = Record {
        board: Board {
            soc: chip.map(|chip| chip.soc.clone()),
            memory_mb: samples[0].ram_total_mb,
            ..Board::default()
        },
        notes: Vec::from_iter(is_partial.then(|| note.to_owned())),
        telemetry: Telemetry::new(started_at_s, samples),
        ..Record::default()
    };
    // Every release prints temperatures after the loads and clocks.
    let is_cut_off = matches!(record.telemetry.samples[..], [only] if only.temperature_c.is_none());
    Some(super::Parsed { record, is_cut_off })
}

/// Spaces the samples of each second evenly, because a line's time has no fraction.
fn spread_within_seconds(samples: &mut [Sample]) {
    for second in samples.chunk_by_mut(|a, b| a.at_ms == b.at_ms) {
        let count = second.len() as u64;
        for (at, sample) in (0..).zip(second) {
            sample.at_ms = sample.at_ms.map(|start| start + at * 1000 / count);
        }
    }
}

/// Reads one line. The sample has no time yet.
pub fn sample(line: &str) -> Option<Sample> {
    let words = Vec::from_iter(line[line.find("RAM ")?..].split_whitespace());
    let (used, total) = pair(words.get(1)?.strip_suffix("MB")?)?;
    let mut sample = Sample {
        ram_used_mb: Some(used),
        ram_total_mb: Some(total),
        ..Sample::default()
    };
    let mut rails = BTreeMap::new();
    for (at, word) in words.iter().enumerate() {
        let value = words.get(at + 1).copied().unwrap_or("");
        match *word {
            "SWAP" => sample.swap_used_mb = pair(value.trim_end_matches("MB")).map(|it| it.0),
            "CPU" | "cpu" if value.starts_with('[') => add_cores(&mut sample, value),
            "EMC_FREQ" | "EMC" => {
                let (load, clocks) = load_and_clocks(value);
                (sample.memory_load, sample.memory_mhz) = (load, clocks.first().copied());
            }
            "GR3D_FREQ" | "GR3D" => {
                let (load, clocks) = load_and_clocks(value);
                sample.gpu_load = load;
                // A GPU that sleeps shows 0 for every cluster.
                sample.gpu_mhz = clocks.iter().copied().max().filter(|mhz| *mhz > 0);
                let off = clocks.iter().filter(|mhz| **mhz == 0).count();
                sample.gpu_clusters_off = sample.gpu_mhz.map(|_| off as u32);
            }
            _ => match temperature(word) {
                Some(degrees) => {
                    sample.temperature_c =
                        Some(sample.temperature_c.map_or(degrees, |it| it.max(degrees)))
                }
                None => {
                    let now = value
                        .split_once('/')
                        .map(|(now, _)| now.trim_end_matches("mW"));
                    rails.extend(
                        now.and_then(|now| now.parse::<u32>().ok())
                            .map(|now| (*word, now)),
                    );
                }
            },
        }
    }
    sample.power_mw = knowledge().power_rails.sums.iter().find_map(|names| {
        let mut parts = names.iter().map(|name| rails.get(name.as_str()));
        parts.try_fold(0, |sum: u32, part| sum.checked_add(*part?))
    });
    Some(sample)
}

fn pair(text: &str) -> Option<(u64, u64)> {
    let (first, second) = text.split_once('/')?;
    Some((first.parse().ok()?, second.parse().ok()?))
}

/// Reads `37%@[305,0]`, of which the load or the clocks may be missing.
fn load_and_clocks(text: &str) -> (Option<f64>, Vec<u32>) {
    let (load, clocks) = text.split_once('@').unwrap_or((text, ""));
    let percent = load.strip_suffix('%').and_then(|it| it.parse::<u8>().ok());
    let clocks = clocks.trim_matches(['[', ']']).split(',');
    let load = percent.map(|percent| f64::from(percent.min(100)) / 100.0);
    (load, clocks.filter_map(|mhz| mhz.parse().ok()).collect())
}

fn add_cores(sample: &mut Sample, list: &str) {
    let cores = Vec::from_iter(
        list.trim_start_matches('[')
            .split([',', ']'])
            .filter(|it| !it.is_empty() && !it.starts_with('@')),
    );
    let figures = Vec::from_iter(cores.iter().map(|core| load_and_clocks(core)));
    sample.cores = Some(cores.len() as u32);
    sample.cores_off = Some(cores.iter().filter(|core| **core == "off").count() as u32);
    sample.cpu_load = figures.iter().filter_map(|it| it.0).reduce(f64::max);
    sample.cpu_mhz = figures.iter().filter_map(|it| it.1.first().copied()).max();
}

/// Reads `GPU@41.5C`. The PMIC shows a constant, and a sensor that is off shows -256.
fn temperature(word: &str) -> Option<f64> {
    let (sensor, degrees) = word.strip_suffix('C')?.split_once('@')?;
    let degrees: f64 = degrees.replace(',', ".").parse().ok()?;
    (sensor != "PMIC" && (-60.0..200.0).contains(&degrees)).then_some(degrees)
}
