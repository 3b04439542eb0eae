//! One of the two runs of a comparison.

use crate::analysis::record::Record;
use crate::analysis::summary::Analysis;

/// A side is a run with its analysis, and the name by which the user gave it.
pub struct Side {
    pub name: String,
    pub record: Record,
    pub analysis: Analysis,
}

impl Side {
    pub fn new(name: impl Into<String>, record: Record) -> Self {
        Self {
            name: name.into(),
            analysis: Analysis::of(&record),
            record,
        }
    }
}
