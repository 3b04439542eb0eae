//! What a board has of swap, Docker, disks and power modes, as far as a user without root can see.
//! It only decides what the wizard offers: each step examines the board again before it acts.

use crate::plan::{Answers, Halt, Planned, Resource, Verdict};
use crate::resource::linux::storage::swap::SUITABLE;
use crate::resource::nvidia::power::{PowerMode, SelectedMode};
use crate::transport::shell;

#[derive(Debug, Default, PartialEq)]
pub struct Equipment {
    /// The free bytes of the root file system, or 0 if it cannot hold a swap file.
    pub room_for_swap: u64,
    /// Whether a swap file or partition is in use.
    pub has_swap: bool,
    /// Whether NVIDIA's runtime is Docker's default already.
    pub has_docker: bool,
    pub spare_ssd: Option<Ssd>,
    /// The change to the fastest power mode, in words, if the board is in another.
    pub power_change: Option<String>,
}

/// An NVMe disk that is not in use, and that is blank or holds one Linux file system.
#[derive(Debug, Clone, PartialEq)]
pub struct Ssd {
    pub device: String,
    pub bytes: u64,
    /// The UUID of the file system, or `None` if the disk looks blank.
    pub uuid: Option<String>,
}

impl Equipment {
    pub fn observe(answers: &Answers) -> Planned<Self> {
        let power_change = match SelectedMode(PowerMode::Max).plan(answers) {
            Ok(Verdict::Change(change)) => Some(change.summary),
            Err(Halt::Needs(probes)) => return Err(Halt::Needs(probes)),
            // A board whose modes cannot be read has none to offer.
            Ok(_) | Err(Halt::Failed(_)) => None,
        };
        Ok(Self {
            power_change,
            ..Self::parse(&answers.outcome(&shell!("equipment.sh"))?.text())
        })
    }

    fn parse(output: &str) -> Self {
        let (mut equipment, mut blocks) = (Self::default(), Vec::new());
        for line in output.lines() {
            match Vec::from_iter(line.split_whitespace())[..] {
                ["root", kind, free] if SUITABLE.contains(&kind) => {
                    equipment.room_for_swap = free.parse().unwrap_or_default();
                }
                ["swap", ..] => equipment.has_swap = true,
                ["docker"] => equipment.has_docker = true,
                _ => blocks.extend(<[&str; 6]>::try_from(Vec::from_iter(line.split(' ')))),
            }
        }
        equipment.spare_ssd = blocks.chunk_by(|a, b| a[0] == b[0]).find_map(spare);
        equipment
    }
}

/// Judges one disk by lsblk's lines for it and its partitions.
fn spare(blocks: &[[&str; 6]]) -> Option<Ssd> {
    if blocks.iter().any(|[.., mounted_on]| !mounted_on.is_empty()) {
        return None;
    }
    let ([device, _, bytes, kind, uuid, _], is_partitioned) = match blocks {
        [disk] => (disk, false),
        [_, partition] => (partition, true),
        _ => return None,
    };
    let uuid = match *kind {
        "" if !is_partitioned => None,
        kind if SUITABLE.contains(&kind) => Some((*uuid).to_owned()),
        _ => return None,
    };
    Some(Ssd {
        device: (*device).to_owned(),
        bytes: bytes.parse().ok()?,
        uuid,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_unused_disk_that_is_blank_or_has_one_file_system_is_spare() {
        let uuid_on = |lines: &[&str]| {
            let lines = lines.iter().map(|line| format!("/dev/nvme0n1 {line}\n"));
            let ssd = Equipment::parse(&String::from_iter(lines)).spare_ssd;
            ssd.map(|ssd| ssd.uuid.unwrap_or("blank".to_owned()))
        };
        let disk = "/dev/nvme0n1 500   ";
        assert_eq!(uuid_on(&[disk]).unwrap(), "blank");
        assert_eq!(uuid_on(&["/dev/nvme0n1 500 ext4 a-1 "]).unwrap(), "a-1");
        assert_eq!(uuid_on(&[disk, "p1 400 ext4 b-2 "]).unwrap(), "b-2");
        for used in [
            &["/dev/nvme0n1 500 ext4 a-1 /mnt/my\\x20disk"][..],
            &["/dev/nvme0n1 500 crypto_LUKS a-1 "],
            &[disk, "p1 400   "],
            &[disk, "p1 400 ntfs c-3 "],
            &[disk, "p1 400 ext4 b-2 ", "p2 9   "],
        ] {
            assert_eq!(uuid_on(used), None, "{used:?}");
        }
    }

    #[test]
    fn swap_needs_a_file_system_that_can_hold_it() {
        let used = Equipment::parse("root ext4    900\nswap /swapfile file 9 0 -2\ndocker\n");
        assert!(used.room_for_swap == 900 && used.has_swap && used.has_docker);
        assert_eq!(Equipment::parse("root overlay 900\n"), Equipment::default());
    }
}
