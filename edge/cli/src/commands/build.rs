//! `sitely build`.

use anyhow::Result;

use crate::author::{Package, dist};
use crate::host::folders::Folders;

pub(crate) fn run(folders: &Folders) -> Result<()> {
    Package::each(folders, |package| {
        dist::build(package)?;
        eprintln!(
            "built {} {} in {}",
            package.site.id,
            package.site.version,
            package.folder.join("dist").display()
        );
        Ok(())
    })
}
