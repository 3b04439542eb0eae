//! What the fake board's units were started with, as `lib/watch.sh` notes it.

use std::collections::BTreeMap;

use super::FakeBoard;

#[derive(Clone, Default)]
pub struct Watches {
    /// The content that a unit runs with, by the unit and the item. The model has no clock, so an item
    /// without a note is never outdated.
    notes: BTreeMap<(String, String), String>,
    marks: BTreeMap<String, String>,
    marks_drawn: usize,
    /// The units that were restarted, in order.
    pub restarted: Vec<String>,
}

impl FakeBoard {
    fn content_of(&self, unit: &str, item: &str) -> String {
        let globs = match item {
            "unit" => ["", ".d/*"].map(|end| format!("/etc/systemd/system/{unit}.service{end}")),
            path => [self.files.real_path(path), format!("{path}/*")],
        };
        let paths = globs.iter().flat_map(|glob| self.files.matching(glob));
        paths.map(|path| self.files.text(path)).collect()
    }

    fn runs(&self, unit: &str) -> bool {
        self.systemd.unit(unit).activity == "active"
    }

    pub(super) fn outdated(&self, unit: &str, items: &[&str]) -> String {
        let is_outdated = |item: &&&str| {
            let noted = self.watches.notes.get(&(unit.into(), item.to_string()));
            self.runs(unit) && noted.is_some_and(|it| *it != self.content_of(unit, item))
        };
        let outdated = items.iter().filter(is_outdated);
        outdated.map(|item| format!("{item}\n")).collect()
    }

    pub(super) fn watch(&mut self, verb: &str, unit: &str, items: &[&str]) {
        if verb != "before" {
            self.watches.notes.retain(|(of, _), _| of != unit);
        }
        if verb != "start" {
            self.watches.marks_drawn += 1;
            let mark = format!("mark-{}", self.watches.marks_drawn);
            self.watches.marks.insert(unit.to_owned(), mark);
        }
        if verb == "restart" {
            self.systemd.reload();
            self.systemd.control("start", unit);
            self.watches.restarted.push(unit.to_owned());
        }
        for item in items {
            let (key, content) = ((unit.into(), item.to_string()), self.content_of(unit, item));
            self.watches.notes.entry(key).or_insert(content);
        }
    }

    pub(super) fn mark(&self, unit: &str) -> String {
        let mark = self.watches.marks.get(unit).map_or("boot", String::as_str);
        let activity = if self.runs(unit) {
            "running"
        } else {
            "stopped"
        };
        format!("{mark} {activity}")
    }

    pub(super) fn restore_mark(&mut self, before: &str, unit: &str, items: &[&str]) {
        if !self.outdated(unit, items).is_empty() {
            self.watch("restart", unit, items);
        }
        let mark = before.split(' ').next().unwrap();
        self.watches.marks.insert(unit.to_owned(), mark.to_owned());
    }
}
