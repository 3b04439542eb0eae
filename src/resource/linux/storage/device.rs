//! Finds a block device by its path, UUID or label, and tells what it holds.

use crate::base::cause::Cause;
use crate::base::error::{Error, Result};
use crate::plan::{Answers, Planned};
use crate::transport::{Script, shell};

/// The output of `storage/show-device.sh`.
pub struct Device {
    /// The name by which the recipe knows the device: a path, `UUID=…` or `LABEL=…`.
    source: String,
    properties: Vec<(String, String)>,
}

impl Device {
    pub fn probe(source: &str) -> Script {
        shell!("lib/fail.sh", "lib/block.sh", "storage/show-device.sh").arg(source)
    }

    /// Looks a device up. It fails if several fit, and may return one that [is missing](Self::absence).
    pub fn observe(source: &str, answers: &Answers) -> Planned<Self> {
        let action = format!("examine {source}");
        let text = answers.output(&Self::probe(source), &action)?.text();
        let pairs = text.lines().filter_map(|line| line.split_once('='));
        let device = Self {
            source: source.to_owned(),
            properties: pairs.map(|(key, it)| (key.into(), it.into())).collect(),
        };
        let matches = Vec::from_iter(device.all("match"));
        if matches.len() > 1 {
            let message = format!("{source} fits several devices: {}", matches.join(", "));
            let help = "name one of them with `device`";
            return Err(device.error(Cause::UnknownDevice, message, help).into());
        }
        Ok(device)
    }

    fn all(&self, wanted: &'static str) -> impl Iterator<Item = &str> {
        let found = self.properties.iter().filter(move |(key, _)| key == wanted);
        found.map(|(_, value)| value.as_str())
    }

    /// Returns a property, such as blkid's `TYPE` or `UUID`. It is empty if the device has none.
    pub fn get(&self, key: &'static str) -> &str {
        self.all(key).next().unwrap_or_default().trim()
    }

    pub fn path(&self) -> &str {
        self.get("match")
    }

    pub fn bytes(&self) -> u64 {
        self.get("size").parse().unwrap_or_default()
    }

    /// Returns the major and minor numbers as /proc prints them, which is not in hexadecimal.
    pub fn number(&self) -> String {
        let parts = self.get("number").split(':');
        let parts = parts.filter_map(|part| u32::from_str_radix(part, 16).ok());
        Vec::from_iter(parts.map(|part| part.to_string())).join(":")
    }

    /// Whether every test for a partition table, a signature and a user has run, and found none.
    pub fn is_blank(&self) -> bool {
        self.get("blank") == "yes"
    }

    fn error(&self, cause: Cause, message: String, help: &str) -> Error {
        let listing = Vec::from_iter(self.all("listing")).join("\n");
        Error::new(cause, message).help(help).output(&listing)
    }

    /// Returns an error if the target has no such device.
    pub fn absence(&self) -> Option<Error> {
        self.path().is_empty().then(|| {
            let message = format!("the target has no disk {}", self.source);
            let help = "check that it is plugged in; `lsblk -f` on the target lists the disks";
            self.error(Cause::UnknownDevice, message, help)
        })
    }

    /// Fails unless the device holds a file system that its UUID tells from all others.
    /// `may_format` is whether the recipe lets a blank device be formatted.
    pub fn require_file_system(&self, may_format: bool) -> Result<()> {
        let (path, obstacle) = (self.path(), self.get("obstacle"));
        if self.is_blank() {
            let help = "if it is the right disk, add `format: if-blank`, with the disk as `device`";
            return Err(self.error(
                Cause::NoFileSystem,
                format!("{path} holds no file system"),
                help,
            ));
        }
        if self.get("mountable") != "yes" {
            let help = "name a partition that holds a file system; jsetup never erases a disk, so if nothing on this one matters, wipe it yourself with `wipefs`";
            let message =
                format!("{path} has no file system to mount, and is not blank: {obstacle}");
            let cause = if may_format {
                Cause::DeviceNotBlank
            } else {
                Cause::NoFileSystem
            };
            return Err(self.error(cause, message, help));
        }
        if self.get("UUID").is_empty() {
            let message = format!("the file system on {path} has no UUID");
            return Err(self.error(
                Cause::NoFileSystem,
                message,
                "add it to /etc/fstab with a `line` step",
            ));
        }
        // The devices of one btrfs share its UUID.
        if let Some(twin) = self.all("twin").find(|_| self.get("TYPE") != "btrfs") {
            let message =
                format!("{path} has the same UUID as {twin}, so a boot could mount either");
            let help = format!(
                "one is a copy of the other; for ext4, `sudo tune2fs -U random {path}` gives it a UUID of its own"
            );
            return Err(self.error(Cause::UnknownDevice, message, &help));
        }
        Ok(())
    }
}
