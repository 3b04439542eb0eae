//! Finds the files that a recipe `extends`, and the order in which they are merged.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::find::find;
use super::read::format_version;
use crate::base::error::Result;
use crate::input::limits::EXTENDS_DEPTH;
use crate::input::{Fields, Node, Source, yaml};

/// One parsed file of a recipe.
#[derive(Debug, Clone)]
pub struct Document {
    pub node: Node,
    /// The file's own format version.
    pub version: u32,
}

/// Parses a recipe and all that it extends. Each file comes after those that it extends, and a file
/// that several extend comes only once, so that its steps are not repeated.
pub fn documents(source: &Arc<Source>) -> Result<Vec<Document>> {
    let mut walk = Walk::default();
    walk.visit(source)?;
    Ok(walk.documents)
}

#[derive(Default)]
struct Walk {
    documents: Vec<Document>,
    /// The files that lead to the one being read, outermost first.
    chain: Vec<PathBuf>,
    finished: Vec<PathBuf>,
}

fn identity(source: &Source) -> PathBuf {
    let real = source.path.as_ref().and_then(|it| it.canonicalize().ok());
    real.unwrap_or_else(|| PathBuf::from(&source.name))
}

impl Walk {
    fn visit(&mut self, source: &Arc<Source>) -> Result<()> {
        let node = yaml::parse(source)?;
        if node.is_null() {
            return Ok(());
        }
        refuse_playbook(&node)?;
        // Keys are checked later, so that a newer format is not reported as a misspelt key.
        let fields = Fields {
            place: &node.place,
            entries: node.entries()?,
        };
        let version = fields.optional("version", format_version)?.unwrap_or(1);
        self.chain.push(identity(source));
        fields.optional("extends", |list| {
            list.each(|name| self.follow(name, source))
        })?;
        self.finished.extend(self.chain.pop());
        self.documents.push(Document { node, version });
        Ok(())
    }

    fn follow(&mut self, extends: &Node, from: &Source) -> Result<()> {
        let (name, place) = (extends.word()?, &extends.place);
        let source = find(Path::new(name), &from.resolve(name)).map_err(|it| place.locate(it))?;
        let identity = identity(&source);
        if self.chain.contains(&identity) {
            let message = format!("`extends` makes a cycle: it leads back to {}", source.name);
            let help = "remove one `extends`; a built-in recipe of the same name is `builtin:NAME`";
            return Err(place.error(message).help(help));
        }
        if self.chain.len() > EXTENDS_DEPTH {
            let message = format!("`extends` is deeper than the limit of {EXTENDS_DEPTH} files");
            return Err(place.error(message).help("join some of the files"));
        }
        match self.finished.contains(&identity) {
            true => Ok(()),
            false => self.visit(&source),
        }
    }
}

fn refuse_playbook(document: &Node) -> Result<()> {
    let mut keys = (document.items().iter()).flat_map(|play| play.entries().unwrap_or_default());
    if !document.is_map() && keys.any(|entry| entry.key == "hosts" || entry.key == "tasks") {
        let error = document
            .place
            .error("this is an Ansible playbook, not a recipe");
        return Err(error.help(
            "a recipe is one map, with no `- ` before it; write `targets` for `hosts`, and `steps` for `tasks`",
        ));
    }
    Ok(())
}
