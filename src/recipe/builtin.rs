//! The recipes that are compiled into the binary.

use std::sync::Arc;

use crate::input::Source;

macro_rules! recipes {
    ($($name:literal),*) => {
        [$((concat!($name, ".yaml"), include_str!(concat!("../../recipes/", $name, ".yaml")))),*]
    };
}

/// The file name and the YAML text of each built-in recipe.
pub const BUILTIN: [(&str, &str); 7] = recipes![
    "jetson-dev",
    "orin-dev",
    "headless-ai",
    "xavier-jp4",
    "tx2-jp4",
    "nano-pytorch",
    "dl-designer"
];

pub fn find(name: &str) -> Option<Arc<Source>> {
    let name = name.trim().to_lowercase();
    let stem = name
        .strip_suffix(".yaml")
        .or(name.strip_suffix(".yml"))
        .unwrap_or(&name);
    let (file, text) = BUILTIN
        .iter()
        .find(|(file, _)| file.strip_suffix(".yaml") == Some(stem))?;
    Some(Source::from_text(format!("builtin:{file}"), text))
}
