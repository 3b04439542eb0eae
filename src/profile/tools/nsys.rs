//! Nsight Systems.

use super::dialect::{Capture, Detail, Dialect, Summary, Window};
use super::invocation::Invocation;
use crate::analysis::read::nsys_stats;
use crate::analysis::record::Record;

/// The names of the kernel report of `nsys stats`: first the name since nsys 2023.2, and then the
/// older one.
const KERNEL_REPORTS: [&str; 2] = ["cuda_gpu_kern_sum", "gpukernsum"];
const SECRETS_EXPOSED: &str = "the report may hold the environment variables of other processes, secrets included, so check it before you share it";
const HARMLESS: &str = "the results are the same";

pub struct Nsys;

/// Whether this build has `nsys export`. A build without it can list its kernels only while it
/// profiles.
fn has_export_command(help: &str) -> bool {
    help.split_whitespace().any(|word| word == "export")
}

/// Whether the user's flags turn CPU sampling on.
fn samples_cpu(capture: &Capture) -> bool {
    let flags = capture.tool_args.concat().replace('=', "");
    capture.has(&["-s", "--sample"]) && !flags.contains("-snone") && !flags.contains("--samplenone")
}

impl Dialect for Nsys {
    fn places(&self) -> &'static [&'static str] {
        &[
            "/opt/nvidia/nsight-systems/*/bin/nsys",
            "/opt/nvidia/nsight-systems/*/target-linux-*/nsys",
            "/opt/nvidia/nsight-systems-cli/*/bin/nsys",
            "/opt/nvidia/nsight-systems-cli/*/target-linux-*/nsys",
            "/opt/nvidia/nsight_systems/nsys",
            "/usr/local/cuda/bin/nsys",
        ]
    }

    fn names(&self) -> &'static [&'static str] {
        &["nsys"]
    }

    fn suffixes(&self) -> &'static [&'static str] {
        &["nsys-rep", "qdrep"]
    }

    fn reads_help(&self) -> bool {
        true
    }

    fn keeps_time(&self) -> bool {
        true
    }

    fn capture(&self, help: &str, capture: &Capture) -> Invocation {
        let mut run = capture.invocation(&["profile", "-o", capture.stem]);
        let Window { delay, duration } = capture.window;
        if delay > 0 && !capture.has(&["-y", "--delay"]) {
            run.required.push(format!("--delay={delay}"));
        }
        if let Some(duration) = duration.filter(|_| !capture.has(&["-d", "--duration"])) {
            run.required.push(format!("--duration={duration}"));
        }
        if capture.detail == Detail::Times {
            run.add_optional(&["--trace=cuda"], "it traces its default APIs");
        }
        // While it watches the CPU, nsys copies the environments of other processes into its report.
        if !capture.has(&["-s", "--sample"]) {
            run.add_optional(&["--sample=none"], SECRETS_EXPOSED);
        }
        if !samples_cpu(capture) && !capture.has(&["--cpuctxsw"]) {
            run.add_optional(&["--cpuctxsw=none"], SECRETS_EXPOSED);
        }
        // From CUDA 11.7 on, the default records a graph as a whole and none of its kernels.
        if !capture.has(&["--cuda-graph-trace"]) {
            run.add_optional(
                &["--cuda-graph-trace=node"],
                "CUDA graphs are counted as it records them, by kernel or as wholes",
            );
        }
        if !has_export_command(help) {
            for (name, value) in [("--export", "sqlite"), ("--stats", "true")] {
                if !capture.has(&[name]) {
                    let flag = format!("{name}={value}");
                    run.add_optional(&[&flag], "the kernels are read in another way");
                }
            }
        }
        run
    }

    /// Returns the ways to read a report's kernels. The SQLite export comes first, because
    /// `nsys stats` leaves out CUDA graphs that were traced as wholes.
    fn summaries(&self, help: &str, stem: &str, report: &str) -> Vec<Summary> {
        let path = format!("{stem}.sqlite");
        let export = has_export_command(help).then(|| {
            let mut export = Invocation::new(&["export", "--type=sqlite", "-o", &path], &[report]);
            // The user's flags may have made an export, and Ctrl-C may have cut it short.
            export.add_optional(&["--force-overwrite=true"], HARMLESS);
            export
        });
        let printed = export.is_none().then_some(Summary::Output);
        let stats = KERNEL_REPORTS.map(|name| {
            let mut stats = Invocation::new(&["stats", "--report", name], &[report]);
            stats.add_optional(&["--format=csv"], "long kernel names may be cut short");
            // Newer versions refuse an export that was made in the same second as the report.
            stats.add_optional(&["--force-export=true"], HARMLESS);
            Summary::Command(stats)
        });
        let sqlite = Summary::Sqlite { export, path };
        [sqlite].into_iter().chain(stats).chain(printed).collect()
    }

    fn denies_kernels(&self, summary: &str) -> bool {
        summary.contains("does not contain CUDA kernel data")
    }

    fn caveat(&self, summary: &Summary) -> Option<&'static str> {
        (!matches!(summary, Summary::Sqlite { .. })).then_some(
            "the SQLite export of nsys could not be made, or read with the board's python3, so the kernels come from nsys's own statistics, which leave out CUDA graphs that were traced as wholes",
        )
    }

    fn record(&self, summary: &str) -> Record {
        nsys_stats::read(summary)
    }

    fn viewer(&self) -> &'static str {
        "Nsight Systems"
    }

    fn by_hand(&self) -> &'static str {
        "profile --force-overwrite=true -o report"
    }
}

#[cfg(test)]
mod tests {
    use super::super::dialect::example;
    use super::super::invocation::words;
    use super::*;
    use crate::analysis::read::rows::brief;

    const HELP: &str = "\tprofile  Run an application.\n\texport   Export a report.";

    fn invocation(help: &str, detail: Detail, flags: &[&str]) -> Invocation {
        Nsys.capture(help, &example(detail, &words(flags), &words(&["app"])))
    }

    fn line(flags: &[&str]) -> String {
        invocation(HELP, Detail::Full, flags).arguments().join(" ")
    }

    #[test]
    fn graph_nodes_are_traced_unless_the_user_chooses() {
        assert_eq!(
            invocation(HELP, Detail::Times, &[]).arguments().join(" "),
            "profile -o /s/r --trace=cuda --sample=none --cpuctxsw=none --cuda-graph-trace=node app"
        );
        assert!(!line(&["--cuda-graph-trace", "graph"]).contains("node"));
    }

    #[test]
    fn only_a_build_without_export_is_read_from_its_own_output() {
        let old = "\tprofile  Run an application.";
        let arguments = invocation(old, Detail::Full, &[]).arguments().join(" ");
        assert!(arguments.ends_with("--export=sqlite --stats=true app"));
        assert!(Nsys.summaries(old, "r", "r.x").contains(&Summary::Output));
        assert!(!Nsys.summaries(HELP, "r", "r.x").contains(&Summary::Output));
    }

    #[test]
    fn the_cpu_is_watched_only_on_request() {
        assert!(line(&[]).contains("--sample=none --cpuctxsw=none"));
        for off in [&["--sample=none"][..], &["-s", "none"], &["-snone"]] {
            assert!(line(off).contains("--cpuctxsw=none"));
        }
        assert!(line(&["--cpuctxsw=none"]).contains("--sample=none"));
        assert!(!line(&["--sample=cpu"]).contains("=none"));
        assert!(!line(&["-scpu"]).contains("=none"));
    }

    #[test]
    fn the_note_warns_of_secrets_when_a_flag_that_guards_them_is_refused() {
        let run = invocation(HELP, Detail::Times, &[]);
        let warns = |flag| run.refused(flag).unwrap().note("nsys").contains("secrets");
        assert!(warns("--sample") && warns("--cpuctxsw"));
        assert!(!warns("--trace") && !warns("--cuda-graph-trace"));
    }

    #[test]
    fn csv_of_every_age_reads_alike() {
        for (total, value) in [
            ("Total Time (ns)", "4170000"),
            ("Total Time", "\"4,170,000\""),
            ("Total Time (ms)", "4.1700"),
        ] {
            let text = format!(
                "Exporting 9 events: [=50% ]\rExporting 9 events: [100%]\r\
                 Time (%),{total},Instances,Avg (ns),Name\r\n\
                 99.5,{value},12,347500.0,\"void gemm<\"\"n\"\">(float *, int)\"\r\n\n\
                 Time (%),Total Time (ns),Num Calls,Avg (ns),Name\n\
                 100.0,900,3,300.0,cudaMalloc\n"
            );
            assert_eq!(
                brief(&Nsys.kernels(&text)),
                [("void gemm<\"n\">(float *, int)", 12, 4_170_000)]
            );
        }
    }

    #[test]
    fn the_old_table_gives_kernels_and_nothing_else() {
        let text = "\
CUDA API Statistics (nanoseconds)
Time(%)   Total Time   Calls   Average  Name
-------  -----------  ------  --------  ----------
  100.0         5000       1    5000.0  cudaMalloc

Generating CUDA Kernel Statistics...
Generating CUDA Memory Operation Statistics...
CUDA Kernel Statistics (nanoseconds)

Time(%)   Total Time   Instances   Average  Name
-------  -----------  ----------  --------  ----------
  100.0         3000           2    1500.0  scale(float*, int)

CUDA Memory Operation Statistics (nanoseconds)
Time(%)   Total Time  Operations   Average  Name
  100.0          700           1     700.0  [CUDA memcpy HtoD]
";
        assert_eq!(
            brief(&Nsys.kernels(text)),
            [("scale(float*, int)", 2, 3000)]
        );
    }

    #[test]
    fn a_skipped_report_proves_nothing() {
        let text = "Processing [r.sqlite] with [cuda_gpu_kern_sum.py]...\n\
                    SKIPPED: r.sqlite does not contain CUDA kernel data.\n";
        assert_eq!(Nsys.kernels(text), []);
    }
}
