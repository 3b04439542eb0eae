//! Says where a run's time goes, and what to try. Nothing here touches a board.
//!
//! `read` turns each tool's output into a partial [`record::Record`], and the records of one run
//! are merged. All else is a pure function of that record.

pub mod kernel;
mod merge;
pub mod read;
pub mod record;
pub mod telemetry;
