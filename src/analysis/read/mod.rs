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
//! | a file of any of these kinds, or an export of nsys | `file(path) -> Result<Record>` |

pub mod rows;
