//! `sitely init`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use sitely_site::DEFINITION_SCHEMA;

use crate::author::recording::{Exchange, Recording};
use crate::author::{Package, dist};
use crate::base::{pretty, usage, write};

/// In the order in which the template declares them.
const PAGES: [&str; 3] = [
    include_str!("template/full.html"),
    include_str!("template/sparse.html"),
    include_str!("template/members-only.html"),
];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The folder to make. Its name becomes the package's id
    name: PathBuf,
}

pub(crate) fn run(Args { name: folder }: &Args) -> Result<()> {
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
    write(&folder.join("site.toml"), include_str!("template/site.toml.in").replace("NAME", &id))?;
    write(&folder.join("README.md"), include_str!("template/README.md.in").replace("NAME", &id))?;
    write(&folder.join("site.schema.json"), DEFINITION_SCHEMA)?;
    // A fixture's bytes are the site's.
    write(&folder.join(".gitattributes"), "fixtures/** -text\n")?;

    let package = Package::open(folder.clone())?;
    for (declared, html) in package.fixtures().iter().zip(PAGES) {
        let recording = Recording::of(Exchange::saved(&declared.target.url, html.into()));
        declared.save(&recording, true)?;
        if let Ok(page) = recording.read(&declared.target, Default::default()) {
            write(&declared.expected_path(), pretty(&page.data))?;
        }
    }
    dist::build(&package)?;
    eprintln!(
        "made the package {id} in {}. There, `sitely test` checks it, and site.toml says what to do next.",
        folder.display()
    );
    Ok(())
}
