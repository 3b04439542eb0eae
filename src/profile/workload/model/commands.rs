//! The trtexec command of each stage, and which of the user's flags it gets.

use crate::profile::tools::dialect::Window;
use crate::profile::tools::invocation::{flag_name, words};
use crate::profile::tools::trtexec::{NO_GRAPH, Trtexec};

const PROFILED_ITERATIONS: u32 = 100;
/// trtexec's own 200 ms are too short for the governors to raise the clocks.
const WARM_UP_SECONDS: u32 = 1;
const TIMED_SECONDS: u32 = 3;
const DETAILED: &str = "--profilingVerbosity=detailed";

/// The flags that set how long inference runs.
const LENGTH: [&str; 3] = ["--iterations", "--warmUp", "--duration"];
/// The flags that change how inference runs, and not the engine.
const INFERENCE: [&str; 14] = [
    "--avgRuns",
    "--percentile",
    "--sleepTime",
    "--idleTime",
    "--useSpinWait",
    "--noSpinWait",
    "--noDataTransfers",
    "--includeDataTransfers",
    "--useManagedMemory",
    "--exposeDMA",
    "--loadInputs",
    "--threads",
    "--verbose",
    NO_GRAPH,
];
/// The flags with which some versions cannot time layers.
const HIDE_LAYERS: [&str; 3] = ["--useCudaGraph", "--streams", "--infStreams"];
/// The flags that name files which go into an engine.
const INPUT_FILES: [&str; 5] = [
    "--calib",
    "--plugins",
    "--staticPlugins",
    "--dynamicPlugins",
    "--setPluginsToSerialize",
];

/// The commands for one model on one board.
pub struct Commands<'a> {
    pub trtexec: &'a Trtexec,
    /// The user's flags.
    pub flags: &'a [String],
}

impl Commands<'_> {
    /// Returns the user's flags that shape the engine, in an order that does not depend on theirs.
    pub fn engine_flags(&self) -> Vec<String> {
        let mut flags = self.flags_without(&[&LENGTH, &INFERENCE, &HIDE_LAYERS]);
        flags.sort_by(|a, b| flag_name(a).cmp(flag_name(b)));
        flags
    }

    /// Returns the paths of the files, such as plugins, that the user's flags put into the engine.
    pub fn input_files(&self) -> impl Iterator<Item = &str> {
        let pairs = self.flags.iter().filter_map(|flag| flag.split_once('='));
        pairs.filter_map(|(name, path)| INPUT_FILES.contains(&name).then_some(path))
    }

    /// Returns the command that builds the engine. Only a detailed one tells its layers' precisions.
    pub fn build(&self, model: &str, engine: &str) -> Vec<String> {
        let mut command = self.trtexec.build(model, engine);
        if self.trtexec.describes_layers() {
            command.push(DETAILED.to_owned());
        }
        merged(command, self.flags_without(&[&LENGTH, &HIDE_LAYERS]))
    }

    /// Returns the command that times the engine, and writes each inference's times to `times`.
    pub fn timed(&self, engine: &str, window: Window, times: &str) -> Vec<String> {
        let warm_up = u64::from(window.delay.max(WARM_UP_SECONDS)) * 1000;
        let mut command = self.load(engine);
        command.extend([
            format!("--warmUp={warm_up}"),
            format!("--duration={}", window.duration.unwrap_or(TIMED_SECONDS)),
            "--avgRuns=1000".to_owned(),
            format!("--exportTimes={times}"),
        ]);
        merged(command, self.flags_without(&[]))
    }

    /// Returns the command that times each layer. That slows inference, so it is a run of its own,
    /// which also does what `--separateProfileRun` would in every version.
    pub fn layers(&self, engine: &str, times: &str, details: &str) -> Vec<String> {
        let mut command = self.load(engine);
        command.extend(words(&["--warmUp=500", "--duration=1", "--avgRuns=1000"]));
        command.push(format!("--exportProfile={times}"));
        if self.trtexec.describes_layers() {
            command.extend([DETAILED.to_owned(), format!("--exportLayerInfo={details}")]);
        }
        merged(command, self.flags_without(&[&LENGTH, &HIDE_LAYERS]))
    }

    /// Returns the command to run under the profiler. It alone gets all of the user's flags.
    pub fn profiled(&self, engine: &str) -> Vec<String> {
        let mut command = self.trtexec.run(engine, PROFILED_ITERATIONS);
        // It would print a line for each iteration. Whether to use a graph is the user's choice.
        command.retain(|flag| !["--avgRuns", NO_GRAPH].contains(&flag_name(flag)));
        command.extend(self.transfers());
        merged(command, self.flags.to_vec())
    }

    fn load(&self, engine: &str) -> Vec<String> {
        let mut command = words(&[&self.trtexec.program, &format!("--loadEngine={engine}")]);
        command.extend(self.transfers());
        command
    }

    /// Returns the flag that makes a latency include the copies, as it does up to TensorRT 10.
    fn transfers(&self) -> Option<String> {
        let is_declined = self.flags.iter().any(|flag| flag == "--noDataTransfers");
        (self.trtexec.is_11_or_later() && !is_declined).then(|| "--includeDataTransfers".to_owned())
    }

    /// Returns the user's flags but for those in `lists`, and those that ask trtexec for a report.
    /// A layer report would spoil the timing, and each run would write its file again.
    fn flags_without(&self, lists: &[&[&str]]) -> Vec<String> {
        let is_wanted = |flag: &&String| {
            let name = flag_name(flag);
            let is_report = name.starts_with("--export") || name.starts_with("--dump");
            !is_report
                && name != "--separateProfileRun"
                && !lists.iter().any(|list| list.contains(&name))
        };
        self.flags.iter().filter(is_wanted).cloned().collect()
    }
}

/// Adds the user's flags to jsetup's. The user's replace those of the same name, because trtexec
/// refuses a flag that is given twice.
fn merged(mut ours: Vec<String>, theirs: Vec<String>) -> Vec<String> {
    ours.retain(|flag| !theirs.iter().any(|it| flag_name(it) == flag_name(flag)));
    ours.extend(theirs);
    ours
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with<T>(version: &str, flags: &str, make: impl Fn(Commands) -> T) -> T {
        let trtexec = Trtexec {
            program: "trtexec".to_owned(),
            version: version.parse().ok(),
        };
        let flags = Vec::from_iter(flags.split_whitespace().map(str::to_owned));
        make(Commands {
            trtexec: &trtexec,
            flags: &flags,
        })
    }

    #[test]
    fn the_timed_run_is_warm_has_copies_and_times_no_layer() {
        let timed = |version, flags| {
            with(version, flags, |it| it.timed("e", Window::default(), "t")).join(" ")
        };
        assert_eq!(
            timed("8.5.2", "--dumpProfile --duration=9 --exportTimes=mine"),
            "trtexec --loadEngine=e --warmUp=1000 --avgRuns=1000 --exportTimes=t --duration=9"
        );
        assert!(timed("11.0.0", "").contains("--includeDataTransfers"));
        assert!(!timed("11.0.0", "--noDataTransfers").contains("--includeDataTransfers"));
    }

    #[test]
    fn layers_are_described_from_8_2_on() {
        for (version, describes) in [("7.1.3", false), ("8.0.1", false), ("8.2.1", true)] {
            let (build, layers) = with(version, "--useCudaGraph", |it| {
                (it.build("m", "e"), it.layers("e", "t", "d").join(" "))
            });
            assert_eq!(build.contains(&DETAILED.to_owned()), describes);
            assert_eq!(layers.contains("--exportLayerInfo=d"), describes);
            assert!(layers.contains("--exportProfile=t") && !layers.contains("Graph"));
        }
    }

    #[test]
    fn only_flags_that_shape_the_engine_tell_engines_apart() {
        let of = |flags| with("10.3.0", flags, |it| it.engine_flags());
        assert_eq!(
            of("--int8 --iterations=7 --useCudaGraph --dumpProfile --fp16"),
            ["--fp16", "--int8"]
        );
        assert_eq!(of("--unheardOf=1"), ["--unheardOf=1"]);
    }
}
