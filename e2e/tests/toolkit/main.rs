//! The authors' tools, run as an author runs them.

mod checks;
mod learn;
mod live;
mod readme;
mod values;
mod workflow;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use sitely_e2e::deployment::build;
use sitely_e2e::origin::Origin;
use tempfile::TempDir;
use xtask::Host;

/// What `sitely init shop` makes, with an origin that stands for every site.
struct Author {
    folder: PathBuf,
    origin: Origin,
    _parent: TempDir,
}

#[derive(Debug)]
struct Output {
    code: i32,
    out: String,
    err: String,
}

impl Output {
    #[track_caller]
    fn expect(self, code: i32, mentions: &[&str]) -> Self {
        let all = format!("{}{}", self.out, self.err);
        assert!(
            self.code == code && mentions.iter().all(|text| all.contains(text)),
            "exit {}, looking for {mentions:?} in:\n{all}",
            self.code
        );
        self
    }
}

impl Author {
    fn new() -> Self {
        let parent = TempDir::new().unwrap();
        let mut author =
            Self { folder: parent.path().to_owned(), origin: Origin::start(), _parent: parent };
        author.run(&["init", "shop"]).expect(0, &["shop"]);
        author.folder.push("shop");
        author
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(build(Host::Native));
        command.current_dir(&self.folder).args(arguments).env("FETCH_VIA", &self.origin.via);
        command
    }

    fn run(&self, arguments: &[&str]) -> Output {
        self.run_with(arguments, &[])
    }

    fn run_with(&self, arguments: &[&str], variables: &[(&str, &str)]) -> Output {
        let output = self.command(arguments).envs(variables.iter().copied()).output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Output { code: output.status.code().unwrap(), out, err }
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.folder.join(path)).unwrap()
    }

    fn write(&self, path: &str, text: &str) {
        fs::write(self.folder.join(path), text).unwrap();
    }

    #[track_caller]
    fn edit(&self, path: &str, old: &str, new: &str) {
        assert!(self.read(path).contains(old), "{path} has no {old}");
        self.write(path, &self.read(path).replacen(old, new, 1));
    }

    /// The path of the fixture of this URL, less its extension.
    fn fixture(&self, url: &str) -> String {
        let files = fs::read_dir(self.folder.join("fixtures/article"))
            .unwrap()
            .map(|entry| format!("fixtures/article/{}", entry.unwrap().file_name().display()));
        files
            .filter(|path| self.read(path).contains(url))
            .find_map(|path| Some(path.strip_suffix(".meta.json")?.to_owned()))
            .unwrap()
    }

    /// The checks with this status. A debug build on a busy machine says nothing of speed.
    fn checks(&self, status: &str) -> Vec<String> {
        let report: Value = serde_json::from_str(&self.run(&["test", "--json"]).out).unwrap();
        let checks = report["packages"][0]["checks"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|check| check["status"] == status);
        checks
            .map(|check| check["name"].as_str().unwrap().to_owned())
            .filter(|name| name != "performance-budget")
            .collect()
    }
}
