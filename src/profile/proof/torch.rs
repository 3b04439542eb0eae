//! Implements `verify: [torch]`, which checks that torch.profiler records a GPU kernel in its
//! trace. The profiler's summary table is not used, since a build without CUPTI shows CUDA times
//! there too.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::result::{Proof, ProofStatus};
use crate::analysis::kernel::Kernel;
use crate::analysis::read::rows::totals;
use crate::base::cause::Cause;
use crate::base::error::{Error, Result};
use crate::base::operator::Observer;
use crate::profile::options::Options;
use crate::profile::scratch::{Scratch, TimeBudget};
use crate::transport::{Output, Session};

const TOOL: &str = "torch";
const SCRIPT: &str = include_str!("../../../templates/python/torch_proof.py");
const MARK: &str = "jsetup-torch-proof ";
const CHOOSE: &str = "apply a recipe with `pytorch: kineto`";

/// The torch installation to prove, and the user who imports it.
pub struct TorchSetup {
    pub python: String,
    pub user: String,
    /// The user's `PYTHONUSERBASE`, where `pip install --user` puts packages. If it is set, a proof
    /// that fails as the user may be repeated as root with those packages.
    pub user_base_for_root: Option<String>,
    /// Python code that checks torchvision, if the recipe has it.
    pub torchvision_check: Option<&'static str>,
    pub is_jetson: bool,
    /// The name of the profiler to suggest if this build of torch cannot record GPU kernels.
    pub alternative: &'static str,
}

/// The facts that `torch_proof.py` prints about torch and its run.
#[derive(Deserialize)]
struct Observation {
    version: String,
    place: String,
    cuda: Option<String>,
    has_gpu: bool,
    kineto: bool,
    cupti: bool,
    #[serde(default)]
    products: u32,
    trace: Option<String>,
}

/// Checks that torch.profiler works on the board, and saves its trace in `options.out`. The session
/// must be root's. A failure becomes a failed proof, and only a lost connection is an `Err`.
pub async fn torch(
    session: &mut Session,
    setup: &TorchSetup,
    options: &Options,
    observer: &dyn Observer,
) -> Result<Proof> {
    let report = options.out.join("torch.trace.json");
    // If an old one cannot be removed, saving the new one says so.
    let _ = std::fs::remove_file(&report);
    let proof = async {
        let mut scratch = Scratch::open_for_root(session, observer).await?;
        let proof = prove(
            &mut scratch,
            setup,
            &report,
            TimeBudget::new(options.timeout),
        )
        .await;
        scratch.close().await.and(proof)
    };
    match proof.await {
        Err(error) if session.is_usable() => Ok(Proof::failed(TOOL, error)),
        outcome => outcome,
    }
}

async fn prove(
    scratch: &mut Scratch<'_>,
    setup: &TorchSetup,
    report: &Path,
    budget: TimeBudget,
) -> Result<Proof> {
    let title = "running torch.profiler";
    let as_user = |code| setup.command(&setup.user, None, code);
    let mut output = scratch.run(title, &as_user(SCRIPT), budget).await?;
    let mut verdict = evaluate(&output, setup);
    let mut needs_root = false;
    // On Tegra CUPTI needs root, and without it records nothing or dies.
    if let Some(base) = &setup.user_base_for_root
        && verdict.is_err()
        && observation(&output).is_some_and(|seen| seen.cupti && seen.has_gpu)
    {
        let command = setup.command("root", Some(base), SCRIPT);
        output = scratch.run(title, &command, budget).await?;
        (verdict, needs_root) = (evaluate(&output, setup), true);
    }
    let (proof, trace) = verdict?;
    if let Some(check) = setup.torchvision_check {
        let title = "running torchvision.ops.nms";
        let output = scratch.run(title, &as_user(check), budget).await?;
        if output.status != 0 {
            let message = "torchvision.ops.nms does not work with this torch";
            return Err(Error::new(Cause::TorchvisionMismatch, message)
                .help("uninstall torchvision, and apply the recipe again")
                .output(output.text()));
        }
    }
    let folder = report.parent().unwrap_or(Path::new("."));
    (std::fs::create_dir_all(folder).and_then(|()| std::fs::write(report, trace))).map_err(
        |e| {
            Error::io(format_args!("write {}", report.display()), &e)
                .help("choose another folder with --out")
        },
    )?;
    let sudo = if needs_root { "sudo " } else { "" };
    let python = crate::transport::quote(&setup.python);
    Ok(Proof {
        command: Some(format!("{sudo}{python} SCRIPT_WITH_TORCH_PROFILER.py")),
        report: Some(report.to_owned()),
        ..proof
    })
}

impl TorchSetup {
    /// Returns the command that runs Python `code` as `user`. It runs in `/`, because only root can
    /// enter the scratch folder.
    fn command(&self, user: &str, user_base: Option<&str>, code: &str) -> Vec<String> {
        let switch = ["runuser", "-u", user, "--"];
        let mut words = Vec::from_iter(switch.into_iter().filter(|_| user != "root"));
        words.extend(["env", "--chdir=/", "--unset=TMPDIR", "LC_ALL=C.UTF-8"]);
        let base = user_base.map(|base| format!("PYTHONUSERBASE={base}"));
        words.extend(base.as_deref());
        // Through sh, since env would take a path with `=` for a setting.
        words.extend(["sh", "-c", r#""$@""#, "sh", &self.python, "-B", "-c", code]);
        words.into_iter().map(str::to_owned).collect()
    }
}

fn observation(output: &Output) -> Option<Observation> {
    let text = output.text();
    let mut lines = text.lines().rev();
    serde_json::from_str(lines.find_map(|line| line.strip_prefix(MARK))?).ok()
}

/// Judges the output of `torch_proof.py`. Returns the proof, which is passed or CPU-only, with the
/// trace, or else an error that says what is wrong with this torch.
fn evaluate(output: &Output, setup: &TorchSetup) -> Result<(Proof, String)> {
    let text = output.text();
    let chatter: Vec<_> = text.lines().filter(|it| !it.starts_with(MARK)).collect();
    let fail = |cause, message: String, help: &str| {
        Err(Error::new(cause, message)
            .help(help)
            .output(chatter.join("\n")))
    };
    let (python, user, status) = (&setup.python, &setup.user, output.status);
    let Some(seen) = observation(output) else {
        let message = format!("{python} cannot import torch as {user} (exit status {status})");
        return fail(Cause::CommandFailed, message, CHOOSE);
    };
    let torch = format!("torch {} in {}", seen.version, seen.place);
    if !seen.kineto {
        let message = format!("{torch} was built without Kineto, which torch.profiler needs");
        return fail(Cause::KinetoMissing, message, CHOOSE);
    }
    if setup.is_jetson && seen.cuda.is_none() {
        return fail(
            Cause::TorchCpuOnly,
            format!("{torch} was built without CUDA"),
            CHOOSE,
        );
    }
    let doctor = "run `jsetup doctor` to see what stands in the way";
    if seen.cuda.is_some() && !seen.has_gpu {
        let message = format!("{torch} finds no GPU that {user} can use");
        return fail(Cause::GpuAccessDenied, message, doctor);
    }
    let Some(trace) = seen.trace.filter(|_| status == 0 && seen.products > 0) else {
        let message = format!("the profiler of {torch} recorded nothing (exit status {status})");
        return fail(Cause::CommandFailed, message, doctor);
    };
    let kernels = kernels(&trace);
    let (status, reason) = match (kernels.is_empty(), seen.cupti && seen.has_gpu) {
        (false, _) => (ProofStatus::Passed, None),
        (true, true) => {
            let message = format!("{torch} has CUPTI, but its trace has no GPU kernel");
            return fail(Cause::NoKernelsProfiled, message, doctor);
        }
        (true, false) => {
            let (version, tool) = (&seen.version, setup.alternative);
            let reason = format!(
                "torch {version} has Kineto without CUPTI, so torch.profiler sees no GPU kernels; {tool} does"
            );
            (ProofStatus::CpuOnly, Some(reason))
        }
    };
    let proof = Proof {
        status,
        reason,
        version: Some(seen.version),
        ..Proof::passed(TOOL, kernels)
    };
    Ok((proof, trace))
}

/// Returns the kernels of a Chrome trace, whose times are microseconds. Their category is `Kernel` in
/// builds until April 2022, and `kernel` since.
fn kernels(trace: &str) -> Vec<Kernel> {
    let trace: Value = serde_json::from_str(trace).unwrap_or_default();
    let events = trace["traceEvents"].as_array().into_iter().flatten();
    totals(events.filter_map(|event| {
        event["cat"]
            .as_str()
            .filter(|it| it.eq_ignore_ascii_case("kernel"))?;
        Some(Kernel {
            name: event["name"].as_str()?.to_owned(),
            launches: 1,
            // Older traces round a short kernel down to no time at all.
            duration_ns: ((event["dur"].as_f64()? * 1e3).round() as u64).max(1),
            graph: false,
        })
    }))
}

#[cfg(test)]
mod tests {
    use super::kernels;
    use crate::analysis::read::rows::brief;

    #[test]
    fn only_kernel_events_count_under_either_spelling() {
        let trace = r#"{"traceEvents": [
            {"cat": "Kernel", "name": "sgemm", "dur": 12}, {"cat": "kernel", "name": "sgemm", "dur": 0.5},
            {"cat": "cpu_op", "name": "aten::mm", "dur": 90}, {"cat": "gpu_memcpy", "name": "HtoD", "dur": 3},
            {"cat": "cuda_runtime", "name": "cudaLaunchKernel", "dur": 7}, {"name": "process_name"}]}"#;
        assert_eq!(brief(&kernels(trace)), [("sgemm", 2, 12_500)]);
        for other in ["", "[]", r#"[{"cat": "kernel"}]"#] {
            assert!(kernels(other).is_empty());
        }
    }
}
