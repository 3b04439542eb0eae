//! The board's power mode, clock limits and throttle counters, which are read before and after a run.

use std::collections::BTreeMap;

use super::samples::Samples;
use crate::analysis::record::{Board, ClockLimits, Record};
use crate::base::error::Result;
use crate::resource::nvidia::power::fastest_mode;
use crate::transport::{Script, Session, shell};

/// A clock above this is the kernel's way to say that there is no limit.
const HIGHEST_MHZ: u64 = 20_000;

/// The state of a board at one moment.
#[derive(Debug, Default)]
pub struct BoardState {
    board: Board,
    counters: BTreeMap<String, u64>,
}

impl BoardState {
    pub async fn read(session: &mut Session) -> Result<Self> {
        let printed = session.run(&script("/sys", "/etc/nvpmodel.conf")).await?;
        Ok(Self::parse(
            &printed.check("read the board's state")?.text(),
        ))
    }

    fn parse(printed: &str) -> Self {
        let (mut state, mut conf) = (Self::default(), String::new());
        let board = &mut state.board;
        for (key, rest) in printed.lines().filter_map(|line| line.split_once(' ')) {
            let values = Vec::from_iter(rest.split_whitespace());
            match (key, &values[..]) {
                ("conf", _) => conf.extend([rest, "\n"]),
                ("mode", [name]) => board.power_mode = Some((*name).to_owned()),
                ("gpu_hz", [min, max]) => board.gpu_clock = limits(min, max, 1_000_000),
                ("gpu_steps_hz", steps) => {
                    let steps = steps.iter().filter_map(|step| megahertz(step, 1_000_000));
                    board.top_gpu_mhz = steps.max();
                }
                ("cpu_khz", [min, max]) => {
                    let core = limits(min, max, 1000);
                    if core.max_mhz > board.cpu_clock.max_mhz {
                        board.cpu_clock = core;
                    }
                }
                ("memory_cap_hz", [cap]) => {
                    let caps = [board.memory_clock.max_mhz, megahertz(cap, 1_000_000)];
                    board.memory_clock.max_mhz = caps.into_iter().flatten().min();
                }
                ("counter", [name, count]) => {
                    let count = count.parse().ok();
                    (state.counters).extend(count.map(|count| ((*name).to_owned(), count)));
                }
                _ => {}
            }
        }
        board.fastest_power_mode = fastest_mode(&conf);
        state
    }

    /// Returns the record of the board during a run that began in this state.
    pub fn record(self, after: &Self, samples: Samples, notes: &mut Vec<String>) -> Record {
        let mut record = Record {
            telemetry: samples.into_telemetry(),
            ..Record::default()
        };
        for (name, before) in &self.counters {
            let rise = after
                .counters
                .get(name)
                .map(|it| it.saturating_sub(*before));
            (record.throttle_events).extend(rise.map(|rise| (name.clone(), rise)));
        }
        let (was, is) = (&self.board, &after.board);
        if (&was.power_mode, was.gpu_clock.min_mhz) != (&is.power_mode, is.gpu_clock.min_mhz) {
            let note = "the power mode or the pinning of the clocks changed during the run";
            record.notes.push(note.to_owned());
        }
        if record.telemetry.samples.is_empty() {
            let note = "tegrastats gave no sample during the run, so the record lacks the board's clocks, load and temperature";
            notes.push(note.to_owned());
        }
        record.board = self.board;
        record
    }
}

fn script(sysfs: &str, nvpmodel_conf: &str) -> Script {
    shell!("lib/gpu-folder.sh", "proof/profile/board-state.sh").args([sysfs, nvpmodel_conf])
}

fn limits(min: &str, max: &str, units_per_mhz: u64) -> ClockLimits {
    ClockLimits {
        min_mhz: megahertz(min, units_per_mhz),
        max_mhz: megahertz(max, units_per_mhz),
    }
}

fn megahertz(value: &str, units_per_mhz: u64) -> Option<u32> {
    let megahertz = value.parse::<u64>().ok()? / units_per_mhz;
    (1..=HIGHEST_MHZ)
        .contains(&megahertz)
        .then_some(megahertz as u32)
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    fn write(root: &Path, files: &[(&str, &str)]) {
        for (path, value) in files {
            crate::base::disk::save(&root.join(path), &format!("{value}\n"), true).unwrap();
        }
    }

    fn read(root: &Path) -> BoardState {
        let root = root.display().to_string();
        let script = script(&root, &format!("{root}/nvpmodel.conf")).text();
        let shell = std::process::Command::new("sh")
            .args(["-c", &script])
            .output();
        let output = shell.unwrap();
        assert!(output.status.success(), "{output:?}");
        BoardState::parse(&String::from_utf8_lossy(&output.stdout))
    }

    /// The paths are those that jetson_stats reads.
    #[test]
    fn limits_are_read_and_counters_give_their_rise() {
        let root = tempfile::tempdir().unwrap();
        assert_eq!(read(root.path()).board.gpu_clock, ClockLimits::default());
        let conf = "< POWER_MODEL ID=0 NAME=15W >\n< POWER_MODEL ID=2 NAME=MAXN_SUPER >";
        write(
            root.path(),
            &[
                ("nvpmodel.conf", conf),
                ("class/devfreq/15340000.vic/min_freq", "115200000"),
                ("class/devfreq/17000000.ga10b/min_freq", "306000000"),
                ("class/devfreq/17000000.ga10b/max_freq", "624750000"),
                ("devices/system/cpu/cpu0/cpufreq/scaling_min_freq", "729600"),
                (
                    "devices/system/cpu/cpu0/cpufreq/scaling_max_freq",
                    "1510400",
                ),
                ("kernel/nvpmodel_clk_cap/emc", "9223372036854775807"),
                ("kernel/debug/bpmp/debug/clk/emc/max_rate", "3199000000"),
                ("class/hwmon/hwmon2/oc1_event_cnt", "7"),
                ("class/hwmon/hwmon2/oc3_event_cnt", "40"),
            ],
        );
        let before = read(root.path());
        write(root.path(), &[("class/hwmon/hwmon2/oc3_event_cnt", "45")]);
        let record = before.record(&read(root.path()), Samples::default(), &mut Vec::new());
        let board = &record.board;
        let clocks = [board.gpu_clock, board.cpu_clock, board.memory_clock];
        assert_eq!(
            clocks.map(|it| (it.min_mhz, it.max_mhz)),
            [
                (Some(306), Some(624)),
                (Some(729), Some(1510)),
                (None, Some(3199))
            ]
        );
        assert_eq!(board.fastest_power_mode.as_deref(), Some("MAXN_SUPER"));
        assert_eq!(
            Vec::from_iter(record.throttle_events),
            [("oc1".to_owned(), 0), ("oc3".to_owned(), 5)]
        );
    }
}
