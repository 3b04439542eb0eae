//! The kinds of step that a recipe's `steps` may hold, with a file for each.
//!
//! A kind is a struct whose fields are its keys. Serde and schemars derive its reader, its schema
//! and its normal form, and the doc comments of the fields are what editors show. The struct
//! implements [`Syntax`] to name its key, and [`Action`] to say which resources it stands for.
//! To add a kind, copy `group.rs` and add a line to [`KINDS`].

mod action;
mod apt;
mod directory;
mod download;
mod file;
mod group;
mod line;
mod pip;
mod run;
mod service;
mod syntax;
mod sysctl;

pub use action::{Action, Effects, LockInputs, StepContext};
pub(super) use apt::package_spec;
use syntax::{Kind, Syntax};

use crate::input::values::{Mode, Owner};
use crate::resource::linux::attributes::Attributes;

/// Every kind of step, in the order in which error messages list them.
pub const KINDS: &[Kind] = &[
    Kind::of::<apt::AptStep>(),
    Kind::of::<group::GroupStep>(),
    Kind::of::<directory::DirectoryStep>(),
    Kind::of::<file::FileStep>(),
    Kind::of::<line::LineStep>(),
    Kind::of::<sysctl::SysctlStep>(),
    Kind::of::<service::ServiceStep>(),
    Kind::of::<download::DownloadStep>(),
    Kind::of::<pip::PipStep>(),
    Kind::of::<run::RunStep>(),
];

/// Converts the keys `mode`, `owner` and `group`, which several kinds have.
fn attributes(mode: &Option<Mode>, owner: &Option<Owner>, group: &Option<Owner>) -> Attributes {
    Attributes {
        mode: mode.as_deref().copied(),
        owner: owner.as_deref().cloned(),
        group: group.as_deref().cloned(),
    }
}
