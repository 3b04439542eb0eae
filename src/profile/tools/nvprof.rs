//! nvprof, the profiler of CUDA 10 and the only one with counters on the Nano and TX2.

use super::dialect::{Capture, Detail, Dialect, Summary};
use super::invocation::Invocation;
use crate::analysis::read::nvprof;
use crate::analysis::record::Record;

pub struct Nvprof;

impl Dialect for Nvprof {
    fn places(&self) -> &'static [&'static str] {
        &["/usr/local/cuda/bin/nvprof", "/usr/local/cuda-*/bin/nvprof"]
    }

    fn names(&self) -> &'static [&'static str] {
        &["nvprof"]
    }

    /// Returns the suffixes of nvprof's reports. The Visual Profiler's timeline is preferred, and
    /// the CSV summary is the report if there is none.
    fn suffixes(&self) -> &'static [&'static str] {
        &["nvvp", "csv"]
    }

    fn capture(&self, _: &str, capture: &Capture) -> Invocation {
        let log = format!("{}.csv", capture.stem);
        let mut run = capture.invocation(&["--csv", "--log-file", &log]);
        if capture.detail == Detail::Full {
            // An export turns the summary off, unless it is asked for.
            run.add_optional(
                &["--print-gpu-summary"],
                "the kernels are read from its timeline",
            );
            run.add_optional(
                &["--export-profile", &format!("{}.nvvp", capture.stem)],
                "the report is a summary, with no timeline",
            );
        }
        run
    }

    fn summaries(&self, _: &str, stem: &str, report: &str) -> Vec<Summary> {
        let log = format!("{stem}.csv");
        let import = Invocation::new(&["--csv", "--import-profile", report], &[]);
        let timeline = (report != log).then_some(Summary::Command(import));
        [Summary::File(log)].into_iter().chain(timeline).collect()
    }

    fn record(&self, summary: &str) -> Record {
        nvprof::read(summary)
    }

    fn viewer(&self) -> &'static str {
        "the Visual Profiler (nvvp) of CUDA"
    }

    fn by_hand(&self) -> &'static str {
        "--print-gpu-summary"
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::read::rows::brief;

    const HEADER: &str = r#""Type","Time(%)","Time","Calls","Avg","Min","Max","Name""#;

    #[test]
    fn each_process_has_its_own_units() {
        let text = format!(
            r#"==71== NVPROF is profiling process 71, command: ./app a,b
==71== Profiling result:
{HEADER}
,%,ms,,us,us,ms,
"GPU activities",60.0,1.500000,3,500.0,400.0,0.6,"void relu<float, 4>(float*)"
"GPU activities",40.0,1.000000,1,1000.0,1000.0,1.0,"pool"
==72== Profiling result:
{HEADER}
,%,us,,us,us,us,
"GPU activities",100.0,900.000000,2,450.0,400.0,500.0,"pool"
"#
        );
        assert_eq!(
            brief(&Nvprof.kernels(&text)),
            [
                ("pool", 3, 1_900_000),
                ("void relu<float, 4>(float*)", 3, 1_500_000)
            ]
        );
    }

    #[test]
    fn copies_and_api_calls_prove_nothing() {
        let text = format!(
            r#"{HEADER}
,%,us,,us,us,us,
"GPU activities",70.0,7.0,1,7.0,7.0,7.0,"[CUDA memcpy HtoD]"
"GPU activities",30.0,3.0,1,3.0,3.0,3.0,"[CUDA memset]"
"API calls",100.0,90.0,1,90.0,90.0,90.0,"cudaLaunchKernel"
"#
        );
        assert_eq!(Nvprof.kernels(&text), []);
    }
}
