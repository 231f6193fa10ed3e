//! The pages that a package was learned from before, which are its fixtures.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::Value;
use url::Url;

use crate::author::Package;
use crate::author::recording::Recording;

pub(super) struct Earlier {
    pub(super) path: PathBuf,
    pub(super) recording: Recording,
    pub(super) expected: Value,
}

impl Earlier {
    /// Those of the page `key`. The one at `replaced` is left out, since it is being learned again.
    pub(super) fn load(package: &Package, key: &str, replaced: &Url) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for declared in package
            .fixtures()
            .iter()
            .filter(|own| own.target.page.key == key && !own.fixture.error_case)
        {
            let (recording, expected) = (declared.load()?, declared.expected().unwrap_or_default());
            if declared.target.url != *replaced && recording.page.response.url != *replaced {
                all.push(Self { path: declared.path.clone(), recording, expected });
            }
        }
        Ok(all)
    }

    /// For one that has been saved under another name.
    pub(super) fn remove(&self) -> Result<()> {
        let beside = ["meta.json", "expected.json"].map(|ending| self.path.with_extension(ending));
        Ok([&self.path]
            .into_iter()
            .chain(&beside)
            .filter(|path| path.exists())
            .try_for_each(fs::remove_file)?)
    }
}
