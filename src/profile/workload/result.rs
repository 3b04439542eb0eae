//! The result of profiling the user's workload on one board.

use std::path::PathBuf;

use crate::analysis::kernel::Kernel;
use crate::analysis::record::Record;
use crate::base::error::Error;
use crate::base::version::Version;
use crate::jetpack::catalog::Tool;
use crate::profile::proof::result::{Proof, ProofStatus};

/// All that one profiler run of the user's workload has measured.
#[derive(Debug, Clone)]
pub struct Profile {
    /// The name of the program or model.
    pub workload: String,
    pub tool: Tool,
    /// The version that the profiler printed.
    pub version: Option<Version>,
    /// The path of the profiler's own report on the controller.
    pub report: Option<PathBuf>,
    /// The kernels, longest first. A run that failed may still have some.
    pub kernels: Vec<Kernel>,
    /// The reason why the run failed.
    pub error: Option<Error>,
    /// What the user should know about the run, such as a flag that the profiler refused.
    pub notes: Vec<String>,
    /// The run's record, with its path on the controller.
    pub record: Option<(PathBuf, Record)>,
    /// The paths on the controller of the files of `--download`.
    pub downloads: Vec<PathBuf>,
    /// What went wrong after the run, such as a service that did not start again.
    pub later_errors: Vec<Error>,
}

impl Profile {
    /// Returns the profile of a run that has not measured anything yet.
    pub fn new(workload: String, tool: Tool) -> Self {
        Self {
            workload,
            tool,
            version: None,
            report: None,
            kernels: Vec::new(),
            error: None,
            notes: Vec::new(),
            record: None,
            downloads: Vec::new(),
            later_errors: Vec::new(),
        }
    }
}

/// Converts a profile into a proof, because the JSON output lists both under `proofs`.
impl From<Profile> for Proof {
    fn from(profile: Profile) -> Self {
        Self {
            workload: Some(profile.workload),
            status: profile
                .error
                .as_ref()
                .map_or(ProofStatus::Passed, |_| ProofStatus::Failed),
            version: profile.version.as_ref().map(ToString::to_string),
            report: profile.report,
            error: profile.error,
            notes: profile.notes,
            ..Self::passed(profile.tool.name(), profile.kernels)
        }
    }
}
