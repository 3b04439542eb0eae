//! The resources: each thing that jsetup can manage on a target.

pub mod apt;
pub mod docker;
pub mod linux;
pub mod nvidia;
mod package_undo;
pub mod python;
pub mod ssh;

use crate::artifact::lock::Pins;
use crate::engine::Housekeeping;
use crate::plan::undo::{KnownKinds, UndoKind, path};
use crate::plan::{Answers, Planned, Step};
use crate::transport::Script;

/// The undo kinds and step kinds that journals may name. Existing journals hold these names, so
/// none may be dropped or change its meaning.
pub const KNOWN_KINDS: &KnownKinds = &KnownKinds {
    undo: UNDO_KINDS,
    whole_file_steps: &["file", "download"],
};

/// Every kind of change that a journal can record.
const UNDO_KINDS: &[UndoKind] = &[
    path::PATH,
    linux::copy::UNDO,
    linux::removal::UNDO,
    linux::hostname::UNDO,
    nvidia::fan::UNDO,
    nvidia::tree::UNDO,
    linux::group::UNDO_GROUP,
    linux::group::UNDO_MEMBER,
    linux::run::UNDO,
    linux::user::undo::USER,
    linux::user::undo::LOGIN_SHELL,
    linux::user::undo::HOME,
    linux::storage::mount::UNDO_MOUNTED,
    linux::storage::mount::UNDO_MOUNT_POINT,
    linux::storage::swap_state::UNDO_FILE,
    linux::storage::swap_state::UNDO_ON,
    linux::storage::zram::UNDO,
    linux::service::UNDO,
    linux::watch::UNDO,
    linux::sysctl::UNDO,
    ssh::root::password::UNDO,
    apt::UNDO,
    apt::hold::UNDO,
    apt::removal::UNDO,
    apt::default_cuda::UNDO,
    python::UNDO,
    docker::daemon::UNDO,
    docker::data::UNDO,
    docker::network::UNDO_ALTERNATIVE,
    nvidia::power::UNDO_MODE,
    nvidia::power::UNDO_CLOCKS,
];

/// Returns what the engine needs in order to tidy up after all the resources.
pub fn housekeeping() -> Housekeeping {
    let discard = Script::new(r#"rm -rf "$1" /var/cache/jsetup/apt-*/archives/*.deb"#);
    Housekeeping {
        discard_staged: discard.arg(python::WHEEL_FOLDER),
        records: apt::unfinished::RECORDS,
        tidy_records: apt::unfinished::tidy_records(),
        disk_full_help: "free some space (`sudo apt clean`, `docker image prune`), or ask for fewer tools: `toolchain: [nsys]` with `verify: [cuda]` proves a profiler without TensorRT",
    }
}

/// Returns all that these steps would fetch on a fresh target, for a lock file.
pub fn pins(steps: &[Step], answers: &Answers) -> Planned<Pins> {
    let mut pins = Pins::default();
    for step in steps {
        pins.merge(step.resource.pins(answers)?)?;
    }
    let pip_requests = std::mem::take(&mut pins.pip_requests);
    pins.merge(python::wheels::pins(&pip_requests, answers)?)?;
    Ok(pins)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::{KNOWN_KINDS, UNDO_KINDS};

    #[test]
    fn released_step_ids_keep_their_meaning() {
        assert_eq!(KNOWN_KINDS.whole_file_of("file:/a:b"), Some("/a:b"));
        assert_eq!(KNOWN_KINDS.whole_file_of("download:/a"), Some("/a"));
        assert_eq!(KNOWN_KINDS.whole_file_of("directory:/a"), None);
        assert_eq!(KNOWN_KINDS.whole_file_of("file"), None);
    }

    /// A kind that is missing from the list could be applied, but never reverted.
    #[test]
    fn each_undo_script_has_one_kind_of_its_name() {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/templates/shell/undo");
        let files = std::fs::read_dir(folder).unwrap();
        let scripts =
            BTreeSet::from_iter(files.map(|file| file.unwrap().file_name().into_string().unwrap()));
        let kinds = BTreeSet::from_iter(UNDO_KINDS.iter().map(|kind| format!("{}.sh", kind.name)));
        assert_eq!(kinds, scripts);
        assert_eq!(kinds.len(), UNDO_KINDS.len());
    }
}
