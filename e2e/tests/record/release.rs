//! A built checkout of the release. Its own program compiles every package, so that none is today's.

use std::fs;
use std::path::{Path, PathBuf};

use sitely_e2e::deployment::Member;
use sitely_e2e::packages::shop;
use tempfile::TempDir;
use xtask::Host;
use xtask::shell::{command, output, root, run};

pub struct Release {
    checkout: PathBuf,
}

impl Release {
    pub fn at(checkout: &Path) -> Self {
        let release = Self { checkout: root().join(checkout).canonicalize().unwrap() };
        let edits = release.git(&["status", "--porcelain", "--untracked-files=no"]);
        assert_eq!(edits, "", "the checkout differs from its commit");
        release
    }

    pub fn checkout(&self) -> &Path {
        &self.checkout
    }

    pub fn commit(&self) -> String {
        self.git(&["rev-parse", "HEAD"])
    }

    pub fn build(&self, host: Host) -> PathBuf {
        let path = self.checkout.join(match host {
            Host::Native => "target/debug/sitely",
            Host::Worker => "target/dist/worker/index.js",
            Host::Spin => "target/dist/spin.wasm",
        });
        assert!(path.is_file(), "run `cargo xtask build {}` in the checkout", host.name());
        path
    }

    /// wrangler does not start before the Worker's compatibility date.
    pub fn earliest_time(&self) -> String {
        let manifest = fs::read_to_string(self.checkout.join("wrangler.toml")).unwrap();
        let line = manifest.lines().find(|line| line.starts_with("compatibility_date")).unwrap();
        format!("{} 00:01", line.split('"').nth(1).unwrap())
    }

    /// The `site.json` of the package that `sitely init articles` makes, whose checks pass.
    pub fn template(&self, version: &str) -> String {
        let parent = TempDir::new().unwrap();
        self.sitely(parent.path(), &["init", "articles"]);
        let folder = parent.path().join("articles");
        let definition = fs::read_to_string(folder.join("site.toml")).unwrap();
        self.compile(&folder, &definition.replace("1.0.0", version))
    }

    /// Installs [`shop`] as `<id>.test`, with these further lines.
    pub fn install_shop(&self, owner: &Member<'_>, id: &str, more: &str) {
        upload(owner, id, &self.compile(TempDir::new().unwrap().path(), &shop(id, "1.0.0", more)));
    }

    fn compile(&self, folder: &Path, definition: &str) -> String {
        fs::write(folder.join("site.toml"), definition).unwrap();
        self.sitely(folder, &["build"]);
        fs::read_to_string(folder.join("dist/site.json")).unwrap()
    }

    fn sitely(&self, folder: &Path, arguments: &[&str]) {
        run(command(self.build(Host::Native)).current_dir(folder).args(arguments)).unwrap();
    }

    fn git(&self, arguments: &[&str]) -> String {
        output(command("git").current_dir(&self.checkout).args(arguments))
            .expect("the release is not a git checkout")
    }
}

pub fn upload(owner: &Member<'_>, id: &str, package: &str) {
    let answer = owner.admin("PUT", &format!("/v1/admin/packages/{id}"), package);
    assert_eq!(answer.status, 201, "{answer:?}");
}
