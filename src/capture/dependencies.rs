//! Chooses the packages, of apt or of pip, that a recipe must name to get all the others.

use std::collections::{BTreeMap, BTreeSet};

/// Each installed package's name, with the packages that it needs.
pub struct Dependencies<'a>(BTreeMap<&'a str, &'a [String]>);

impl<'a> Dependencies<'a> {
    pub fn new(needs: impl Iterator<Item = (&'a str, &'a [String])>) -> Self {
        Self(needs.collect())
    }

    /// Returns the packages that are installed along with these, at any depth.
    pub fn brought_by(&self, roots: impl Iterator<Item = &'a str>) -> BTreeSet<&'a str> {
        let (mut queue, mut found) = (Vec::from_iter(roots), BTreeSet::new());
        while let Some(name) = queue.pop() {
            let needs = self.0.get(name).copied().unwrap_or_default();
            let needs = needs.iter().map(String::as_str);
            queue.extend(needs.filter(|it| found.insert(*it)));
        }
        found
    }

    /// Returns the `candidates` that neither the `given` packages nor the rest of the result bring.
    /// Of packages that need each other, one stays.
    pub fn top_level(
        &self,
        candidates: &BTreeSet<&'a str>,
        given: &BTreeSet<&'a str>,
    ) -> BTreeSet<&'a str> {
        let mut kept = candidates.clone();
        for &name in candidates {
            let others = kept.union(given).copied().filter(|it| *it != name);
            if self.brought_by(others).contains(name) {
                kept.remove(name);
            }
        }
        kept
    }
}
