//! The fake board's holds, and its `apt-get remove`. Its packages are all manually installed.

use super::{Apt, Deb};

/// The size of each package, and the free space, in kilobytes.
const SIZE: u64 = 2000;
const FREE: u64 = 70_000;

impl Apt {
    pub fn holds(&self) -> String {
        let held = self.installed.iter().filter(|(_, it)| it.is_held);
        held.map(|(name, _)| format!("{name}\n")).collect()
    }

    /// Returns the output of `apt/survey-removal.sh`. What a leaving package depends on is an
    /// orphan afterwards.
    pub fn survey_removal(&self, names: &[&str]) -> String {
        let mut going = Vec::from_iter(names.iter().map(|name| &self.installed[*name].deb));
        let goes = |going: &[&Deb], name: &String| going.iter().any(|it| it.name == *name);
        while let Some(dependent) = (self.installed.values().map(|it| &it.deb))
            .find(|it| !goes(&going, &it.name) && it.depends.iter().any(|it| goes(&going, it)))
        {
            going.push(dependent);
        }
        let rows = String::from_iter(going.iter().map(|it| {
            let essential = if it.is_essential { "yes" } else { "no" };
            format!("{} {} {SIZE} -{essential}optional\n", it.name, it.version)
        }));
        let orphans = going.iter().flat_map(|it| &it.depends);
        let orphans = orphans.filter(|name| !goes(&going, name));
        let orphans = String::from_iter(orphans.map(|name| format!("{name}\n")));
        format!("\u{1d}{rows}\u{1d}\u{1d}{orphans}\u{1d}{FREE}\n")
    }

    /// Returns the state of some packages as `undo/apt-removal.sh` gives it to the journal.
    pub fn removal_state(&self, names: &[&str]) -> String {
        let present = names.iter().filter_map(|name| self.installed.get(*name));
        present
            .map(|it| format!("{} {} manual\n", it.deb.name, it.deb.version))
            .collect()
    }
}
