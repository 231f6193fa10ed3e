//! What every new package's folder starts with.

use std::path::Path;

use anyhow::{Result, ensure};
use sitely_site::DEFINITION_SCHEMA;

use crate::base::{usage, write};

/// The id of a package that is to be made in `folder`, which has to be new or empty.
pub(crate) fn new_id(folder: &Path) -> Result<String> {
    let name = std::path::absolute(folder)?
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    let id = name
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("-");
    if id.is_empty() || id.len() > 63 {
        return Err(usage(
            "a package's name has 1 to 63 letters, digits and hyphens, such as my-shop",
        ));
    }
    ensure!(
        !folder.exists() || folder.read_dir().is_ok_and(|mut entries| entries.next().is_none()),
        "{} is there already, and is not an empty folder",
        folder.display()
    );
    Ok(id)
}

pub(crate) fn write_beside_definition(folder: &Path) -> Result<()> {
    write(&folder.join("site.schema.json"), DEFINITION_SCHEMA)?;
    // A fixture's bytes are the site's.
    write(&folder.join(".gitattributes"), "fixtures/** -text\n")
}
