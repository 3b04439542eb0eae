//! Says where a run's time goes, and what to try. Nothing here touches a board.
//!
//! `read` turns each tool's output into a partial [`record::Record`], and the records of one run
//! are merged. All else is a pure function of that record: [`Analysis::of`] sums it up, and `causes`
//! holds a rule for each cause of slowness.

mod causes;
pub mod compare;
pub mod kernel;
pub mod knowledge;
mod merge;
pub mod read;
pub mod record;
pub mod statistics;
pub mod summary;
pub mod telemetry;
#[cfg(test)]
mod tests;
pub mod units;
pub mod working;

pub use summary::Analysis;
