//! One setting or state in which two runs differ.

use schemars::JsonSchema;
use serde::Serialize;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Difference {
    /// A stable name, such as `precision`, `power_mode` or `tensorrt_version`.
    pub what: String,
    pub before: String,
    pub after: String,
}

impl Difference {
    /// Returns the difference between two values, unless they are equal or one is unknown.
    pub(super) fn of<T: ToString>(what: &str, [before, after]: [Option<T>; 2]) -> Option<Self> {
        let (before, after) = (before?.to_string(), after?.to_string());
        (before != after).then(|| Self {
            what: what.to_owned(),
            before,
            after,
        })
    }

    /// Returns `what` as words for people, such as "GPU clock".
    pub fn title(&self) -> String {
        (self.what.replace('_', " ").replace("gpu", "GPU")).replace("cpu", "CPU")
    }
}
