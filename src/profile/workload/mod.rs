//! Profiles the user's own model, program, container or service.
//!
//! A `Request` says what to profile, and a `WorkDir` where. `ProfileRun` prepares, runs, collects and
//! classifies, and the result is a `Profile`, which holds the run's record.

mod board_state;
mod classify;
mod container;
mod daemons;
mod description;
mod environment;
mod launcher;
mod model;
mod output;
mod request;
mod result;
mod run;
mod samples;
mod service;
mod site;
pub mod upload;
mod work_dir;

pub use container::Container;
pub use daemons::refuse_clients;
pub use environment::{WorkloadEnvironment, is_name as is_variable_name};
pub use model::{Model, Source};
pub use request::{Request, Workload, is_plain};
pub use result::Profile;
pub use run::ProfileRun;
pub use service::Service;
pub use work_dir::{WorkDir, variables_after};
