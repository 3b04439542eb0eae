//! The row of a kernel table, which every profiler's parser yields.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A GPU kernel, with the totals of all its launches.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Kernel {
    pub name: String,
    pub launches: u64,
    /// The total time of all launches.
    pub duration_ns: u64,
    /// Whether this row is a CUDA graph that was measured as a whole. No other row counts its kernels.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub graph: bool,
}
