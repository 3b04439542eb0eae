//! The `docker` proof: a container launches jsetup's own kernel, through NVIDIA's runtime.

use std::time::Duration;

use super::cuda::{self, ProgramResult};
use super::result::Proof;
use crate::base::cause::Cause;
use crate::base::error::{Error, Result};
use crate::base::operator::Observer;
use crate::profile::scratch::{Scratch, TimeBudget, locate};
use crate::profile::tools::invocation::words;
use crate::transport::{Output, Script, Session, shell};

const NAME: &str = "docker";
const ADD_STEP: &str = "apply a recipe with the step `docker: true`";

/// Runs the proof. The session must be root's. A failure becomes a failed proof, and only a lost
/// connection is an `Err`.
pub async fn prove(
    session: &mut Session,
    timeout: Duration,
    observer: &dyn Observer,
) -> Result<Proof> {
    let outcome = match Scratch::open_for_root(session, observer).await {
        Ok(mut scratch) => {
            let outcome = launch(&mut scratch, timeout).await;
            scratch.close().await?;
            outcome
        }
        Err(error) => Err(error),
    };
    let proof = match outcome {
        Ok(()) => Proof {
            reason: Some("a container launched jsetup's kernel, and its result was right".into()),
            ..Proof::passed(NAME, Vec::new())
        },
        Err(error) if error.cause == Cause::SshUnreachable => return Err(error),
        Err(error) => Proof::failed(NAME, error),
    };
    Ok(proof.of(NAME))
}

fn script() -> Script {
    shell!("proof/docker.sh")
}

async fn launch(scratch: &mut Scratch<'_>, timeout: Duration) -> Result<()> {
    if locate(scratch.session, &[NAME]).await?.is_none() {
        return Err(Error::new(Cause::ContainerRuntime, "the board has no Docker").help(ADD_STEP));
    }
    let (python, program) = cuda::upload(scratch).await?;
    let text = script().args(["run", &python, &program]).text();
    let (title, command) = ("launching a kernel in a container", ["sh", "-c", &text]);
    let run = (scratch.run(title, &words(&command), TimeBudget::new(timeout))).await;
    // A script that ran out of time was killed before it could tidy up.
    if run.as_ref().is_err_and(|it| it.cause == Cause::Timeout) {
        let clean = words(&["sh", "-c", &script().arg("clean").text()]);
        let budget = TimeBudget::new(Duration::from_secs(60));
        let _ = scratch.run("removing the container", &clean, budget).await;
    }
    judge(&run?)
}

fn judge(run: &Output) -> Result<()> {
    let printed = run.text();
    let result = (printed.lines()).find_map(|line| ProgramResult::parse(line.as_bytes()));
    let error = match result {
        Some(ProgramResult::Correct) => return Ok(()),
        Some(ProgramResult::Failed(failure)) => match failure.error() {
            error if error.cause == Cause::ContainerRuntime => {
                let message = format!(
                    "NVIDIA's runtime gave the container no working GPU: {}",
                    failure.message
                );
                Error::new(error.cause, message).help("check the GPU itself with `verify: [cuda]`; the files in /etc/nvidia-container-runtime/host-files-for-container.d must list its driver and devices")
            }
            error => error,
        },
        None => {
            let message = "Docker could not run a container with NVIDIA's runtime";
            let error = Error::new(Cause::ContainerRuntime, message).help(ADD_STEP);
            error.output(printed)
        }
    };
    Err(error)
}
