//! The `cuda` workload: a kernel of jsetup's own, which the board's Python launches through libcuda.

mod outcome;
#[cfg(test)]
mod real_tools;

use std::time::Duration;

use crate::analysis::kernel::Kernel;
use crate::base::cause::Cause;
use crate::base::error::{Error, Result};
use crate::profile::scratch::{Scratch, TimeBudget, locate};
use crate::profile::tools::installed::ProofRun;
use crate::profile::tools::invocation::words;
use crate::transport::Script;
pub(super) use outcome::ProgramResult;

const PROGRAM: &str = include_str!("../../../../templates/python/cuda_proof.py");
const KERNEL: &str = "jsetup_proof";
/// The Python programs to try, in order. The system's comes first, because the one on PATH may be a
/// wrapper script, and ncu and nvprof do not profile child processes by default.
const PYTHONS: [&str; 2] = ["/usr/bin/python3", "python3"];
const INSTALL_PYTHON: &str = "add the step `apt: [python3]` to the recipe";

/// Uploads the Python program that launches jsetup's CUDA kernel. Returns the paths of the board's
/// Python and of the program.
pub(super) async fn upload(scratch: &mut Scratch<'_>) -> Result<(String, String)> {
    let python = locate(scratch.session, &PYTHONS).await?.ok_or_else(|| {
        let message = "python3, which launches jsetup's kernel, is not on the board";
        Error::new(Cause::PythonUnusable, message).help(INSTALL_PYTHON)
    })?;
    let program = format!("{}/cuda_proof.py", scratch.path);
    let save = Script::new(r#"printf %s "$2" >"$1""#).args([&program, PROGRAM]);
    let saved = scratch.session.run(&save).await?;
    if saved.status != 0 {
        let message = format!("cannot save a small program in {}", scratch.store);
        let error = Error::new(Cause::DiskFull, message).help("free some space under /var");
        return Err(error.output(saved.stderr));
    }
    Ok((python, program))
}

/// Uploads the Python program that launches jsetup's CUDA kernel, and runs it once without a
/// profiler. Returns its command line if the kernel's result was right, and otherwise an error that
/// says why it failed.
pub async fn workload(scratch: &mut Scratch<'_>, timeout: Duration) -> Result<Vec<String>> {
    let (python, program) = upload(scratch).await?;
    let command = words(&[&python, "-I", "-B", &program, &result_file(scratch)]);
    let title = "running jsetup's kernel without a profiler";
    let run = scratch
        .run(title, &command, TimeBudget::new(timeout))
        .await?;
    let error = match take_outcome(scratch).await? {
        Some(ProgramResult::Correct) => return Ok(command),
        Some(ProgramResult::Failed(failure)) => failure.error(),
        // Python exits 1 for an exception, such as a missing ctypes, and the loader 127 for a
        // missing library. A driver's crash is a signal.
        None if matches!(run.status, 1 | 126 | 127) => {
            let message = format!("{python} cannot run the program that launches jsetup's kernel");
            Error::new(Cause::PythonUnusable, message).help(INSTALL_PYTHON)
        }
        None => {
            let message = format!(
                "jsetup's kernel ended with status {} and no result; no profiler had started yet",
                run.status
            );
            Error::new(Cause::CommandFailed, message)
                .help("run `jsetup doctor` to check the board's CUDA driver")
        }
    };
    // The program's own line is in the message, and the log rules would only guess at it.
    let printed = run.text();
    let from_driver = printed.lines().filter(|line| !line.starts_with(KERNEL));
    Err(error.output(Vec::from_iter(from_driver).join("\n")))
}

/// Whether an error from [`workload`] happened before the program could use the GPU. Such an error
/// does not show whether the GPU works.
pub fn never_started(error: &Error) -> bool {
    [Cause::PythonUnusable, Cause::DiskFull, Cause::TargetBusy].contains(&error.cause)
}

/// Checks the outcome `seen` of running jsetup's CUDA kernel under the profiler `tool`. It is
/// returned unchanged if the kernel computed the right result and is in the report; otherwise the
/// error says what went wrong.
pub async fn check(
    scratch: &mut Scratch<'_>,
    tool: &str,
    seen: Result<ProofRun>,
) -> Result<ProofRun> {
    if !scratch.session.is_usable() {
        return seen;
    }
    let (cause, what) = match (take_outcome(scratch).await?, &seen) {
        (Some(ProgramResult::Failed(failure)), _) => match failure.is_wrong_result() {
            true => (
                Cause::WrongResult,
                format!("gave a wrong result: {}", failure.message),
            ),
            false => (Cause::CommandFailed, format!("failed: {}", failure.message)),
        },
        (_, Err(_)) => return seen,
        (None, Ok(_)) => (Cause::CommandFailed, "ended without a result".to_owned()),
        (Some(ProgramResult::Correct), Ok(run)) if run.parsed.kernels.iter().any(is_ours) => {
            return seen;
        }
        (Some(ProgramResult::Correct), Ok(_)) => {
            (Cause::NoKernelsProfiled, "is not in the report".to_owned())
        }
    };
    let message = format!("jsetup's kernel works alone, but under {tool} it {what}");
    let help = format!("run `jsetup doctor` to see whether this {tool} fits the board's driver");
    let printed = seen.err().map(|error| error.output).unwrap_or_default();
    Err(Error::new(cause, message).help(help).output(printed))
}

/// Whether this is jsetup's kernel. A profiler may add the parameters to a kernel's name.
fn is_ours(kernel: &Kernel) -> bool {
    kernel.name.split('(').next() == Some(KERNEL)
}

fn result_file(scratch: &Scratch<'_>) -> String {
    format!("{}/cuda-result.json", scratch.path)
}

/// Reads the result file that the CUDA program wrote, and deletes it so that a later run cannot
/// read a stale result.
async fn take_outcome(scratch: &mut Scratch<'_>) -> Result<Option<ProgramResult>> {
    let take = Script::new(r#"cat "$1" && rm "$1""#).arg(result_file(scratch));
    let output = scratch.session.run(&take).await?;
    Ok(ProgramResult::parse(&output.stdout))
}
