//! A site package on disk.
//!
//! ```text
//! site.toml
//! pages/*.toml
//! fixtures/<page>/<hash>.html  <hash>.meta.json  <hash>.expected.json
//! dist/site.json  manifest.json  baseline-manifest.json  schemas/<Name>.json
//! ```

use std::path::{Path, PathBuf};
use std::{fs, io};

use sha2::{Digest, Sha256};

use crate::document::Format;
use crate::{Definition, Fixture, Manifest, Mistakes, Page, Site};

/// Reads the definition in a package's folder.
///
/// # Errors
/// A file cannot be read or is not TOML.
pub fn read_definition(folder: &Path) -> Result<Definition, Mistakes> {
    let unreadable =
        |path: &Path, error: io::Error| Mistakes::one(Some(path.display().to_string()), error);
    let paths =
        definition_files(folder).map_err(|error| unreadable(&folder.join("pages"), error))?;
    let read = |path: &PathBuf| {
        Ok((
            path.display().to_string(),
            fs::read_to_string(path).map_err(|error| unreadable(path, error))?,
        ))
    };
    Definition::from_toml(&paths.iter().map(read).collect::<Result<Vec<_>, Mistakes>>()?)
}

/// `site.toml`, then its segments in name order.
///
/// # Errors
/// The segments cannot be listed.
pub fn definition_files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let segments = Some(folder.join("pages"))
        .filter(|pages| pages.is_dir())
        .map(|pages| sorted_entries(&pages))
        .transpose()?;
    let segments = segments
        .into_iter()
        .flatten()
        .filter(|path| path.extension().is_some_and(|extension| extension == "toml"));
    Ok([folder.join("site.toml")].into_iter().chain(segments).collect())
}

/// Reads and compiles a package's definition, unless the manifest built beside it is for other releases.
///
/// # Errors
/// That, or any mistake in it.
pub fn load(folder: &Path) -> Result<(Definition, Site), Mistakes> {
    let path = folder.join("dist/manifest.json");
    // One that is missing or damaged is for `sitely test` to report. The definition is what runs.
    if let Some(manifest) =
        fs::read(&path).ok().and_then(|json| serde_json::from_slice::<Manifest>(&json).ok())
    {
        manifest
            .check_framework()
            .map_err(|error| Mistakes::one(Some(path.display().to_string()), error))?;
    }
    let definition = read_definition(folder)?;
    definition.compile().map(|site| (definition, site))
}

/// `folder` if it is a package, else the packages directly in it, in name order.
///
/// # Errors
/// The folder cannot be listed.
pub fn find_packages(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let is_package = |path: &Path| path.join("site.toml").is_file();
    if is_package(folder) {
        return Ok(vec![folder.to_owned()]);
    }
    Ok(sorted_entries(folder)?.into_iter().filter(|path| is_package(path)).collect())
}

/// The path of a fixture's body. Its other files have `meta.json` and `expected.json` for an extension.
///
/// The name is 12 hex digits of SHA-256 over the sorted params as `name=value` lines, with the
/// fixture's own origin, if it has one, as a first line.
pub fn fixture_path(folder: &Path, page: &Page, fixture: &Fixture) -> PathBuf {
    let origin = fixture.origin.iter().map(|origin| format!("{origin}\n"));
    let lines: String = origin
        .chain(fixture.params.iter().map(|(name, value)| format!("{name}={value}\n")))
        .collect();
    let name = hex::encode(&Sha256::digest(lines)[..6]);
    folder.join("fixtures").join(&page.key).join(name).with_extension(match page.questions.format {
        Format::Html => "html",
        Format::Json => "json",
        Format::Xml => "xml",
        Format::XmlOrJson => "txt",
    })
}

/// Leaves out hidden files, such as the `._*` and `.#*` that macOS and editors drop beside real ones.
fn sorted_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut entries = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
    entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    entries.sort_by_key(fs::DirEntry::file_name);
    Ok(entries.iter().map(fs::DirEntry::path).collect())
}
