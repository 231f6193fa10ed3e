//! `sitely init`.

use std::path::PathBuf;

use anyhow::Result;

use crate::author::recording::{Exchange, Recording};
use crate::author::{Package, dist, scaffold};
use crate::base::{pretty, write};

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
    let id = scaffold::new_id(folder)?;
    write(&folder.join("site.toml"), include_str!("template/site.toml.in").replace("NAME", &id))?;
    write(&folder.join("README.md"), include_str!("template/README.md.in").replace("NAME", &id))?;
    scaffold::write_beside_definition(folder)?;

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
