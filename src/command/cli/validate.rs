use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use super::Status;
use crate::base::error::Result;
use crate::base::finding::Finding;
use crate::recipe;
use crate::recipe::inventory::{AnsiblePaths, Inventory, Listing};
use crate::report::document::{Document, SCHEMA};
use crate::report::style::{Block, Tone};
use crate::report::{Terminal, inventory};

/// Check a recipe, and touch no machine
#[derive(clap::Args)]
#[command(arg = super::targets::junit_flag())]
#[command(after_help = "Example:\n  jsetup validate lab.yaml --json")]
pub struct Args {
    /// A recipe file, or the name of a built-in one such as orin-dev.yaml
    recipe: PathBuf,
    /// Take the targets, and their variables, from this file
    #[arg(long, value_name = "FILE")]
    inventory: Option<PathBuf>,
    /// Only these targets of the inventory: names, groups or globs
    #[arg(
        long,
        value_name = "PATTERN",
        value_delimiter = ',',
        requires = "inventory"
    )]
    limit: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct ValidateDocument {
    schema: u32,
    ok: bool,
    /// In one normal form, with `extends` merged.
    recipe: serde_json::Value,
    /// With `--inventory`: what was read.
    #[serde(skip_serializing_if = "Option::is_none")]
    inventory: Option<Listing>,
    /// Warnings about the recipe or the inventory.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    findings: Vec<Finding>,
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<Status> {
        let recipe = recipe::load(&self.recipe)?.without_secrets();
        let (mut targets, mut listing) = (recipe.targets().to_vec(), None);
        if let Some(path) = &self.inventory {
            let inventory = Inventory::read(path)?;
            (targets, listing) =
                (inventory.list(&self.limit)).map(|(all, read)| (all, Some(read)))?;
            terminal.warn(inventory.ignored(&targets, &AnsiblePaths::here(recipe.path())));
        }
        recipe.check_variables(&targets)?;
        terminal.warn(recipe.unrendered(&targets));
        if let Some(junit) = &terminal.junit {
            junit.write(&Document::new(Vec::new(), None))?;
        }
        let document = ValidateDocument {
            schema: SCHEMA,
            ok: true,
            recipe: recipe.normal_form(),
            inventory: listing,
            findings: terminal.warnings(),
        };
        terminal.result(&document, || {
            let mut block =
                (document.inventory.as_ref()).map_or_else(Block::default, inventory::render);
            block.status(Tone::Good, "Valid", recipe.name());
            block
        });
        Ok(Status::Fine)
    }
}
