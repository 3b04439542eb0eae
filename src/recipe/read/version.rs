//! Reads the version of the recipe format.

use crate::base::error::Result;
use crate::base::version::Version;
use crate::input::Node;

pub fn format_version(node: &Node) -> Result<u32> {
    let typed = node.word()?;
    let is_whole = |version: &Version| version.parts()[1..].iter().all(|part| *part == 0);
    match typed.parse::<Version>() {
        Ok(version) if matches!(version.major(), 1 | 2) && is_whole(&version) => {
            Ok(version.major())
        }
        Ok(version) if version.major() >= 1 => {
            let message = format!(
                "this recipe has format version {version}, and this jsetup reads versions 1 and 2"
            );
            Err(node.place.error(message).help("upgrade jsetup"))
        }
        _ => {
            let message = format!("`{typed}` is not a recipe format version");
            Err(node.place.error(message).help("write `version: 2`"))
        }
    }
}
