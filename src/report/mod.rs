//! Renders results as terminal text, JSON and JUnit XML.

pub mod analysis;
pub mod comparison;
pub mod doctor;
pub mod document;
pub mod facts;
pub mod history;
pub mod html;
pub mod inventory;
mod junit;
pub mod kernels;
mod live;
mod live_line;
mod markup_file;
pub mod names;
mod next;
mod notes;
pub mod plan;
pub mod profile;
pub mod profiled;
pub mod provenance;
mod repeats;
mod shared_failure;
pub mod style;
pub mod summary;
pub mod target;
mod terminal;
pub mod toolchain;
pub mod upload;

pub use junit::Junit;
pub use next::Next;
pub use repeats::Repeats;
pub use terminal::Terminal;
