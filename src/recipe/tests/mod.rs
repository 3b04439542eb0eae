//! Whole recipes, read from files as the commands read them.

mod digest;
mod errors;
mod locks;
mod merging;
mod published;
mod secrets;
mod spelling;
mod storage;
mod templates;
mod variables;
mod version_2;

use serde_json::{Value as Json, json};
use tempfile::TempDir;

use super::*;
use crate::base::error::Error;

const KEY: &str =
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA me@lab";

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
        self
    }

    fn load(&self, recipe: impl AsRef<[u8]>) -> Result<RecipeFile> {
        let path = self.0.path().join("r.yaml");
        std::fs::write(&path, recipe).unwrap();
        load(&path)
    }
}

fn loaded(recipe: &str) -> RecipeFile {
    Folder::new()
        .load(recipe)
        .unwrap_or_else(|error| panic!("{error}"))
}

fn facts(soc: &str) -> Json {
    json!({"soc": soc, "l4t": "35.10.0", "cuda": "11.4", "tensorrt": null, "container": false, "user": "ann"})
}

fn on(file: &RecipeFile, soc: &str) -> Result<Recipe> {
    let target = file
        .targets()
        .first()
        .cloned()
        .unwrap_or(Target::parse("me@board")?);
    file.for_target(&facts(soc), &target)
}

/// The message and help of an error, which must be one that exits 2.
#[track_caller]
fn refusal<T: std::fmt::Debug>(outcome: Result<T, Error>) -> String {
    let error = outcome.unwrap_err();
    assert!(error.is_invalid_input());
    format!("{error}\n{}", error.help.as_deref().unwrap_or_default())
}

#[track_caller]
fn assert_says(text: &str, parts: &[&str]) {
    assert!(
        parts.iter().all(|part| text.contains(part)),
        "expected {parts:?} in:\n{text}"
    );
}
