//! Runs NVIDIA's profilers on a board, and reads their reports.
//!
//! `tools` knows each profiler, `proof` profiles jsetup's own workloads, and `workload` profiles the
//! user's. After a failure, `control_run` and `diagnosis` tell what is at fault. The profilers exit
//! with 0 even when they have profiled nothing, so a run passes only if its report shows a kernel.

pub mod control_run;
pub mod diagnosis;
mod options;
mod profiler_lock;
pub mod proof;
mod scratch;
pub mod tools;
pub mod workload;

pub use options::Options;
pub use proof::kernels::{KnownWorkload, prove};
pub use proof::result::{Component, Proof, ProofStatus};
pub use proof::torch::{TorchSetup, torch};
pub use tools::dialect::version_in;
