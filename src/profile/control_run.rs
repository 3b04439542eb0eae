//! The control run: after the user's workload has failed, a known one is profiled in the same way.
//! Its result tells whether the user's workload or the board's set-up is at fault.

use schemars::JsonSchema;
use serde::Serialize;

use super::proof::cuda::never_started;
use super::proof::kernels::ProofRunner;
use super::proof::result::Proof;
use super::scratch::Scratch;
use super::workload::{Profile, ProfileRun};
use crate::base::cause::Cause;
use crate::base::error::{Error, Result};
use crate::base::interrupt;
use crate::transport::Session;

/// A run of mnist, or of cuda on a board without TensorRT, with the profiler under which the user's
/// workload had failed.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Control {
    pub at_fault: Fault,
    pub proof: Proof,
}

/// The side that is at fault when the user's workload fails.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Fault {
    /// The control failed too.
    Setup,
    /// The control passed, so the fault is in the user's model, program or flags.
    Workload,
    /// The control could not run.
    Unknown,
}

impl Control {
    /// Profiles one of jsetup's own workloads with the profiler of the failed `run`, as the user of
    /// `session`. If that passes, the user's workload is at fault, and if it fails, the board's
    /// set-up is. The report is not fetched.
    pub async fn run(run: &ProfileRun<'_>, session: &mut Session) -> Result<Self> {
        let mut scratch = Scratch::open_for_any_user(session, run.observer).await?;
        let mut runner = ProofRunner::new(&mut scratch, run.options.timeout);
        let proof = match runner.known_workload(run.profiler).await {
            Ok(proof) => proof,
            Err(error) if !scratch.session.is_usable() => return Err(error),
            Err(error) => Proof::failed(run.profiler.tool.name(), error),
        };
        scratch.close().await?;
        let at_fault = match &proof.error {
            None => Fault::Workload,
            Some(error) if never_started(error) => Fault::Unknown,
            Some(_) => Fault::Setup,
        };
        Ok(Self { at_fault, proof })
    }
}

/// Whether a control run can tell why this profile failed. It would tell nothing after Ctrl-C, a
/// timeout that still saw kernels, bad input, a local I/O error, a full disk, a missing trtexec,
/// docker or service, or a busy board.
pub fn needs_control_run(profile: &Profile) -> bool {
    let tells_nothing = |error: &Error| match &error.cause {
        Cause::Timeout => !profile.kernels.is_empty(),
        _ if error.is_invalid_input() => true,
        cause => [
            Cause::LocalIo,
            Cause::DiskFull,
            Cause::TrtexecNotFound,
            Cause::TargetBusy,
            Cause::ContainerRuntime,
            Cause::UnknownService,
        ]
        .contains(cause),
    };
    !interrupt::is_pending() && profile.error.as_ref().is_some_and(|e| !tells_nothing(e))
}
