//! Keeps a report in XML or HTML from replacing a file of another kind.

use std::io::Read;
use std::path::Path;

use crate::base::error::{Error, Result};

/// Fails if `path` holds a file that does not start with a tag, such as an input that was given
/// after `flag` by mistake.
pub fn check_replaceable(flag: &str, path: &Path) -> Result<()> {
    let mut start = [0; 1];
    let file = path.is_file().then(|| std::fs::File::open(path).ok());
    let read = file.flatten().map(|mut file| file.read(&mut start));
    if matches!(read, Some(Ok(1))) && start != *b"<" {
        let path = path.display();
        let message = format!("{flag} would overwrite {path}, which is not a report");
        return Err(Error::invalid(message).help("name another file"));
    }
    Ok(())
}
