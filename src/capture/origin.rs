//! Tells the packages that somebody installed from those that came with the flash.
//!
//! apt's mark of "installed by hand" cannot tell them apart, because NVIDIA builds its root file
//! system by naming every package, libraries included. No test here compares a time with today's,
//! since a Jetson's clock is often wrong.

use std::collections::{BTreeMap, BTreeSet};

use super::dependencies::Dependencies;
use super::{Context, tagged};
use crate::jetpack::catalog::catalog;
use crate::plan::Planned;
use crate::transport::shell;

const L4T_CORE: &str = "nvidia-l4t-core";
/// The seconds within which a flash has written all of /usr/share/doc.
const FLASH_SECONDS: u64 = 600;

/// What dpkg, apt and the file system remember of the installed packages.
#[derive(Default)]
pub struct History {
    /// Each package's dependencies that have no alternative.
    needs: BTreeMap<String, Vec<String>>,
    automatic: BTreeSet<String>,
    /// The packages that dpkg's log shows to be installed after the flash.
    logged: BTreeSet<String>,
    /// Whether that log reaches back to the flash.
    is_log_whole: bool,
    /// Whether that log shows an upgrade of L4T.
    is_l4t_upgrade_logged: bool,
    /// The packages that apt's history shows to come from a repository.
    downloaded: BTreeSet<String>,
    /// The packages that were installed or upgraded after the first boot.
    written: BTreeSet<String>,
    /// Whether each package's folder in /usr/share/doc was made by the flash. An upgrade replaces
    /// the files in that folder, but not the folder.
    born_with_flash: BTreeMap<String, bool>,
}

impl History {
    pub fn observe(context: &Context) -> Planned<Self> {
        let answers = context.answers;
        let probe = shell!("lib/first-boot.sh", "capture/history.sh").slow();
        let history = Self::parse(&answers.output(&probe, "read dpkg's history")?.text());
        if history.is_log_whole {
            return Ok(history);
        }
        let probe = shell!("capture/births.sh").slow();
        Ok(history.with_births(&answers.output(&probe, "date the packages")?.text()))
    }

    pub fn parse(text: &str) -> Self {
        let names = |word| BTreeSet::from_iter(tagged(text, word).map(str::to_owned));
        let mut history = Self {
            automatic: names("automatic"),
            downloaded: names("downloaded"),
            written: names("written"),
            is_l4t_upgrade_logged: names("upgraded").contains(L4T_CORE),
            ..Self::default()
        };
        for (name, needs) in tagged(text, "needs").filter_map(|it| it.split_once(' ')) {
            let sure = needs.split(',').filter(|it| !it.contains('|'));
            let sure = sure.filter_map(|it| it.trim().split([' ', ':']).next());
            (history.needs).insert(name.to_owned(), sure.map(str::to_owned).collect());
        }
        let (mut markers, mut is_in_flash) = (BTreeSet::new(), false);
        for line in text.lines() {
            match line.strip_prefix("install ") {
                Some(name) if catalog().flash().markers.has(name) && markers.insert(name) => {
                    history.logged.clear();
                    (history.is_log_whole, is_in_flash) = (true, true);
                }
                Some(name) if !is_in_flash => drop(history.logged.insert(name.to_owned())),
                None if line == "run" => is_in_flash = false,
                _ => {}
            }
        }
        history
    }

    /// Adds the output of `capture/births.sh`, whose times may be hexadecimal.
    pub fn with_births(mut self, text: &str) -> Self {
        let births = BTreeMap::from_iter(text.lines().filter_map(|line| {
            let (time, name) = line.split_once(' ')?;
            let hexadecimal = time
                .strip_prefix("0x")
                .map(|it| u64::from_str_radix(it, 16));
            Some((name, hexadecimal.unwrap_or_else(|| time.parse()).ok()?))
        }));
        if let Some(flash) = births.get(".").filter(|it| **it > 0) {
            let is_near = |time: &u64| time.abs_diff(*flash) <= FLASH_SECONDS;
            let each = births
                .iter()
                .map(|(name, time)| (name.to_string(), is_near(time)));
            self.born_with_flash = each.collect();
        }
        self
    }

    /// Whether somebody asked for this package after the flash. In doubt it says so of a package
    /// that no other needs, because naming one that a fresh board has already does no harm.
    pub fn is_by_hand(&self, name: &str) -> bool {
        !self.automatic.contains(name) && self.is_added(name)
    }

    /// Whether this package came after the flash, by hand or with another one.
    pub fn is_added(&self, name: &str) -> bool {
        if catalog().flash().packages.has(name) {
            return false;
        }
        if self.is_log_whole || self.logged.contains(name) {
            return self.logged.contains(name);
        }
        match self.born_with_flash.get(name) {
            Some(is_flashed) => !is_flashed,
            None => {
                self.written.contains(name) && !self.needs.values().flatten().any(|it| it == name)
            }
        }
    }

    /// Whether L4T has been upgraded since the first boot.
    pub fn has_upgraded_l4t(&self) -> bool {
        self.is_l4t_upgrade_logged || (!self.is_log_whole && self.written.contains(L4T_CORE))
    }

    /// Whether the logs show that this package was installed from a file.
    pub fn is_from_a_file(&self, name: &str) -> bool {
        self.logged.contains(name) && !self.downloaded.contains(name)
    }

    pub fn dependencies(&self) -> Dependencies<'_> {
        let needs = self.needs.iter();
        Dependencies::new(needs.map(|(name, it)| (name.as_str(), it.as_slice())))
    }
}
