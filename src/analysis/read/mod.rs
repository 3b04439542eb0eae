//! Reads what NVIDIA's tools and PyTorch write. Each reader gives a partial record.
//!
//! | Text | Reader |
//! |---|---|
//! | trtexec's log | `trtexec_log::read(text) -> Result<Record>` |
//! | trtexec's `--exportTimes`, `--exportProfile` or `--exportLayerInfo` | `trtexec_json::read(text) -> Result<Record>` |
//! | a line of tegrastats | `tegrastats::sample(line) -> Option<Sample>` |
//! | the tables of `nsys stats` | `nsys_stats::read(text) -> Record` |
//! | ncu's CSV or text | `ncu::read(text) -> Record` |
//! | nvprof's CSV or text | `nvprof::read(text) -> Record` |
//! | any of these, recognised by content | `content::read(bytes) -> Result<Record>` |
//! | the files and folders of one run, exports and reports too | `files::read(paths) -> Result<Record>` |

mod activity;
mod binary;
pub mod content;
mod counters;
pub mod files;
pub mod ncu;
mod nsys_sqlite;
pub mod nsys_stats;
pub mod nvprof;
pub mod rows;
mod table;
pub mod tegrastats;
#[cfg(test)]
mod tests;
mod timeline;
mod torch;
pub mod trtexec_json;
pub mod trtexec_log;

use regex::Regex;

use super::record::Record;
use crate::base::error::Error;

const WHAT_IS_READ: &str = "give a record of `jsetup profile`, trtexec's log or JSON, a report or \
    export of nsys, ncu or nvprof, a trace of torch.profiler, or a log of tegrastats";

/// What a reader made of text that is of its kind.
struct Parsed {
    record: Record,
    is_cut_off: bool,
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

fn cut_off() -> Error {
    Error::invalid("it is cut off or damaged, so its totals would be wrong")
        .help("copy the whole file again, or let the tool that writes it finish")
}

fn of_another_kind(what: &str) -> Error {
    Error::invalid(format!("it is {what}")).help(WHAT_IS_READ)
}

/// Whether the error is for a file that no reader knows, rather than for a damaged one.
fn is_of_another_kind(error: &Error) -> bool {
    error.help.as_deref() == Some(WHAT_IS_READ)
}

fn bad_json(error: &serde_json::Error) -> Error {
    match error.is_eof() {
        true => cut_off(),
        false => Error::invalid(format!("its JSON is damaged: {error}"))
            .help("give the file as the tool wrote it"),
    }
}

fn first_of_several(runs: usize) -> String {
    format!("one file holds {runs} runs, and only the first that measured anything is analysed")
}
