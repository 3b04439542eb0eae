//! Nsight Compute: `ncu`, or `nv-nsight-cu-cli` before 2020.1.

use super::dialect::{Capture, Detail, Dialect, Summary};
use super::invocation::Invocation;
use crate::analysis::read::ncu;
use crate::analysis::record::Record;

const DURATION: &str = "gpu__time_duration.sum";
/// The sections that tell whether computing, memory or occupancy limits a kernel.
const VERDICT_SECTIONS: [&str; 5] = [
    "SpeedOfLight",
    "LaunchStats",
    "Occupancy",
    "ComputeWorkloadAnalysis",
    "MemoryWorkloadAnalysis",
];

pub struct Ncu;

impl Dialect for Ncu {
    fn places(&self) -> &'static [&'static str] {
        &[
            "/opt/nvidia/nsight-compute/*/ncu",
            "/usr/local/cuda/bin/ncu",
            "/opt/nvidia/nsight-compute/*/target/linux-v4l_l4t-*/ncu",
            "/opt/nvidia/nsight-compute/*/target/linux-v4l_l4t-*/nv-nsight-cu-cli",
            "/usr/local/cuda-*/NsightCompute-*/target/linux-v4l_l4t-*/nv-nsight-cu-cli",
        ]
    }

    fn names(&self) -> &'static [&'static str] {
        &["ncu", "nv-nsight-cu-cli"]
    }

    fn suffixes(&self) -> &'static [&'static str] {
        &["ncu-rep", "nsight-cuprof-report"]
    }

    fn capture(&self, help: &str, capture: &Capture) -> Invocation {
        let mut run = capture.invocation(&["-f", "-o", capture.stem]);
        run.user = with_duration(capture.tool_args);
        if let Some(pattern) = capture.kernel {
            run.required.extend(kernel_filter(help, pattern));
            if !capture.has(&["--section", "--set"]) {
                let sections = VERDICT_SECTIONS.map(|name| format!("--section={name}"));
                run.required.extend(sections);
            }
        }
        if !capture.has(&["-c", "--launch-count"]) {
            run.add_optional(
                &["--launch-count", &capture.launches.to_string()],
                "every launch is profiled, which can be slow",
            );
        }
        // A script's kernels run in its children, which older versions leave out.
        if capture.detail == Detail::Full && !capture.has(&["--target-processes"]) {
            run.add_optional(
                &["--target-processes", "all"],
                "the kernels of child processes may be missing",
            );
        }
        // The default set has the duration, but any choice of metrics replaces that set.
        let chosen = capture.detail == Detail::Times || capture.has(&["--section", "--set"]);
        if chosen && !capture.has(&["--metrics"]) {
            run.add_optional(
                &["--metrics", DURATION],
                "times come from the sections that it collects",
            );
        }
        run
    }

    fn summaries(&self, _: &str, _: &str, report: &str) -> Vec<Summary> {
        let mut import = Invocation::new(&["--import", report, "--csv"], &[]);
        import.add_optional(&["--page", "raw"], "times may be rounded");
        import.add_optional(&["--print-units", "base"], "times may be rounded");
        vec![Summary::Command(import)]
    }

    fn record(&self, summary: &str) -> Record {
        ncu::read(summary)
    }

    fn viewer(&self) -> &'static str {
        "Nsight Compute"
    }

    fn by_hand(&self) -> &'static str {
        "--launch-count 20 -f -o report"
    }
}

/// Returns the flags that choose kernels by a regular expression. They were renamed in 2021.1.
fn kernel_filter(help: &str, pattern: &str) -> Vec<String> {
    let (flag, prefix) = match help.contains("--kernel-name") || !help.contains("--kernel-regex") {
        true => ("--kernel-name", "regex:"),
        false => ("--kernel-regex", ""),
    };
    // ncu matches the bare function's name, which has no namespace and no template arguments.
    let is_qualified = pattern.contains('<') || pattern.contains("::");
    let base = is_qualified.then(|| format!("{flag}-base=demangled"));
    base.into_iter()
        .chain([format!("{flag}={prefix}{pattern}")])
        .collect()
}

/// Returns the user's ncu arguments with the duration metric added to any `--metrics` list, because
/// the kernel table needs it.
fn with_duration(tool_args: &[String]) -> Vec<String> {
    let mut previous = "";
    let mut extended = Vec::new();
    for word in tool_args {
        let is_list = previous == "--metrics" || word.starts_with("--metrics=");
        extended.push(if is_list && !word.contains(DURATION) {
            format!("{word},{DURATION}")
        } else {
            word.clone()
        });
        previous = word;
    }
    extended
}

#[cfg(test)]
mod tests {
    use super::super::dialect::example;
    use super::super::invocation::words;
    use super::*;
    use crate::analysis::read::rows::brief;

    fn line(detail: Detail, tool_args: &[&str]) -> String {
        let (tool_args, command) = (words(tool_args), words(&["app", "--metrics", "x"]));
        let capture = example(detail, &tool_args, &command);
        Ncu.capture("", &capture).arguments().join(" ")
    }

    #[test]
    fn the_duration_is_collected_whatever_the_user_asks_for() {
        assert_eq!(
            line(Detail::Times, &[]),
            "-f -o /s/r --launch-count 7 --metrics gpu__time_duration.sum app --metrics x"
        );
        assert_eq!(
            line(Detail::Full, &[]),
            "-f -o /s/r --launch-count 7 --target-processes all app --metrics x"
        );
        assert_eq!(
            line(Detail::Full, &["-c", "1", "--metrics", "a"]),
            "-f -o /s/r --target-processes all -c 1 --metrics a,gpu__time_duration.sum \
             app --metrics x"
        );
        assert!(line(Detail::Full, &["--section=Occupancy"]).contains(DURATION));
        assert!(!line(Detail::Full, &["-c5"]).contains("--launch-count"));
    }

    #[test]
    fn one_kernel_is_chosen_in_the_words_of_the_build() {
        let line = |help, pattern, tool_args: &[String]| {
            let capture = Capture {
                kernel: Some(pattern),
                ..example(Detail::Full, tool_args, &[])
            };
            Ncu.capture(help, &capture).arguments().join(" ")
        };
        let new = line("--kernel-name --kernel-regex", "gemm", &[]);
        assert!(new.contains("/s/r --kernel-name=regex:gemm --section=SpeedOfLight"));
        let old = line("--kernel-regex", "at::add", &words(&["--set=full"]));
        assert!(old.contains("--kernel-regex-base=demangled --kernel-regex=at::add --launch"));
    }

    #[test]
    fn a_graph_that_was_profiled_whole_is_marked() {
        let text = "ID,Kernel Name,gpu__time_duration.sum\n,,ns\n0,graph,900\n1,graph(int),5\n";
        let kernels = Ncu.kernels(text);
        assert_eq!(
            brief(&kernels),
            [("CUDA graphs", 1, 900), ("graph(int)", 1, 5)]
        );
        assert!(kernels[0].graph && !kernels[1].graph);
    }

    #[test]
    fn the_raw_page_sums_launches_among_chatter() {
        let text = r#"==WARNING== an "open quote, and a comma
"ID","Process ID","Id:Domain:""x""","Kernel Name","Kernel Time","gpu__time_duration.sum"
"","","","","","usecond"
"0","41","","pool<1, 2>(float *, int)","2021-Mar-04 10:00:01","1.500000"
==PROF== Disconnected from process 41, twice
"1","41","","conv","2021-Mar-04 10:00:01","1,200.25"
"2","41","","pool<1, 2>(float *, int)","2021-Mar-04 10:00:02","2.000000"
"3","41","","unmeasured","2021-Mar-04 10:00:02","n/a"
"4","41","","cut off"#;
        assert_eq!(
            brief(&Ncu.kernels(text)),
            [
                ("conv", 1, 1_200_250),
                ("pool<1, 2>(float *, int)", 2, 3500)
            ]
        );
    }

    #[test]
    fn the_details_page_has_a_unit_on_each_row() {
        let text = r#""ID","Kernel Name","Metric Name","Metric Unit","Metric Value","Rule Name"
"0","conv","Elapsed Cycles","cycle","900"
"0","conv","Duration","us","89,73"
"0","conv","","","","SOLBottleneck"
"1","conv","Duration","ms","1,50"
"#;
        assert_eq!(brief(&Ncu.kernels(text)), [("conv", 2, 1_589_730)]);
    }

    #[test]
    fn progress_lines_and_a_bare_header_prove_nothing() {
        let text = "==PROF== Profiling \"conv\" - 0: 0%....50%....100% - 9 passes\n\
                    \"ID\",\"Kernel Name\",\"gpu__time_duration.sum\"\n\"\",\"\",\"ns\"\n";
        assert_eq!(Ncu.kernels(text), []);
    }
}
