//! Converts the YAML tree into validated types, with one file for each part of a recipe.

mod access;
mod sections;
mod steps;
mod targets;
mod value_template;
mod version;

pub use sections::{SECTIONS, sections};
pub use steps::{ConditionalStep, STEP_VERSION, step};
pub use targets::{targets, vars};
pub use version::format_version;
