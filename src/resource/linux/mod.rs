//! Resources that any Linux machine has: files, groups, units and kernel settings.

pub mod absent_group;
pub mod attributes;
pub mod clock;
pub mod config_directory;
pub mod content;
pub mod copy;
pub mod desktop;
pub mod directory;
pub mod edit;
pub mod file;
pub mod group;
pub mod hostname;
pub mod link;
pub mod location;
pub mod login_path;
pub mod login_places;
pub mod next_boot;
pub mod removal;
pub mod run;
pub mod secret_file;
pub mod service;
pub mod storage;
pub mod sysctl;
mod system_folders;
pub mod unit;
pub mod user;
pub mod watch;
