//! Writes a recipe of what sets a board apart from a fresh flash. Each child reads one area of the
//! board, and returns its [`Part`] of the recipe.

mod board;
mod dependencies;
mod files;
mod origin;
mod packages;
mod python;
mod recipe;
mod secrets;
mod sources;
mod sshd;
mod storage;
#[cfg(test)]
mod tests;
mod users;

pub use recipe::{Captured, capture};

use crate::base::capability::Capability;
use crate::jetpack::facts::Facts;
use crate::plan::Answers;
use crate::recipe::write::Entry;

pub struct Context<'a> {
    pub facts: &'a Facts,
    pub answers: &'a Answers,
    /// Whether to capture what belongs to this one board, such as its name.
    pub with_identity: bool,
}

impl Context<'_> {
    /// Whether the target has disks, a desktop and a power mode of its own, which a container has not.
    fn owns_machine(&self) -> bool {
        self.answers.capabilities.has(Capability::Machine)
    }
}

/// What one area of the board adds to the recipe.
#[derive(Default)]
struct Part {
    sections: Vec<Entry>,
    /// The keys of the section `access`.
    access: Vec<Entry>,
    steps: Vec<Entry>,
    /// What was seen and could not be captured, each as its kind and its name.
    missed: Vec<(&'static str, String)>,
    /// The captured Python packages that an old pip may have installed from a file or a URL.
    unknown_origin: Vec<String>,
    /// The board's files that this part accounts for, so that the header need not list them.
    explains: Vec<String>,
    /// The Debian packages that this part installs, so that no `apt` step need name them.
    brings: Vec<String>,
    /// The files that belong beside the recipe, each as its name and its text.
    files: Vec<(String, String)>,
}

impl Part {
    fn miss(&mut self, kind: &'static str, name: impl Into<String>) {
        self.missed.push((kind, name.into()));
    }

    /// Adds a step if a recipe can hold it, and otherwise lists `name` as not captured. A board may
    /// have names and paths that a recipe refuses.
    fn add_step(&mut self, step: Entry, name: &str) {
        match is_valid(Entry::steps(vec![vec![step.clone()]])) {
            true => self.steps.push(step),
            false => self.miss(ODD, name),
        }
    }

    fn absorb(&mut self, other: Self) {
        self.sections.extend(other.sections);
        self.access.extend(other.access);
        self.steps.extend(other.steps);
        self.missed.extend(other.missed);
        self.unknown_origin.extend(other.unknown_origin);
        self.explains.extend(other.explains);
        self.brings.extend(other.brings);
        self.files.extend(other.files);
    }
}

const ODD: &str = "what a recipe cannot spell";

/// Whether `validate` would accept a recipe with only this section.
fn is_valid(section: Entry) -> bool {
    crate::recipe::from_text(&crate::recipe::write::recipe(&[], &[section])).is_ok()
}

/// Returns the rest of each line of a script's output that starts with this word.
fn tagged<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = &'a str> {
    (text.lines()).filter_map(move |line| line.strip_prefix(word)?.strip_prefix(' '))
}
