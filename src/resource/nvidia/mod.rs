//! Resources that are particular to a Jetson or to NVIDIA's software.

pub mod board_source;
pub mod counters;
pub mod cpu_sampling;
pub mod fan;
pub mod libraries;
pub mod power;
pub mod tree;
pub mod workstation_repository;
pub mod workstation_source;
