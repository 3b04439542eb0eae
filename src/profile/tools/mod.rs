//! NVIDIA's profilers and trtexec: their command lines, and the parsers of their output.

pub mod dialect;
pub mod installed;
pub mod invocation;
pub mod ncu;
pub mod nsys;
pub mod nvprof;
pub mod profilers;
#[cfg(test)]
pub mod real_tools;
pub mod summary;
pub mod trtexec;
