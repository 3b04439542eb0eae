//! The row of a kernel table, which every profiler's parser yields.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;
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

/// Matches the parts of a C++ name that tell a reader least: the return type, namespaces, the types
/// of constants, and PyTorch's nested lambdas.
static NOISE: LazyLock<Regex> = LazyLock::new(|| {
    let parts = [
        r"^std::enable_if<.*?>::type |\bvoid ",
        r"\b(?:at|native|c10|detail|internal|memory|std|cudnn|cask_cudnn|ops|cutlass)::",
        r"(?:\(anonymous namespace\)|<unnamed>)::",
        r"\(at::TensorIterator(?:Base)? ?&\)",
        r"::\[lambda\(\) \(instance \d+\)\]::operator \(\)\(\) const",
        r"::\{lambda\(\)#\d+\}::operator\(\)\(\) const",
        r" \(instance \d+\)",
        r"\((?:unsigned )?(?:int|long|bool)\)\b",
    ];
    Regex::new(&parts.join("|")).expect("the pattern is valid")
});

/// Returns a kernel's name without the parts that tell a reader least.
pub fn plain_name(name: &str) -> Cow<'_, str> {
    NOISE.replace_all(name, "")
}
