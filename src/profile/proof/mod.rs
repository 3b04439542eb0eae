//! The proofs: known workloads whose kernels a working set-up must show.

pub mod cuda;
pub mod docker;
pub mod kernels;
pub mod mnist_engine;
pub mod result;
pub mod torch;
pub mod workstation;
