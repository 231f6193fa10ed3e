//! A stopped host's stores, as one small file.

use std::fs;
use std::path::{Path, PathBuf};

use xtask::Host;
use xtask::shell::{command, output};

/// The stores under `state`, as a gzipped tar. None may mention `state` or one of the `local` paths.
pub fn pack(host: Host, state: &Path, local: &[&Path]) -> Vec<u8> {
    let stores: &[&str] = match host {
        Host::Native => &["sitely.db"],
        Host::Worker => &["v3/kv", "v3/d1", "v3/do"],
        Host::Spin => &["sqlite_db.db", "sqlite_key_value.db"],
    };
    let all_files = || stores.iter().flat_map(|store| files(state.join(store)));
    for file in all_files().filter(|file| is_database(file)).collect::<Vec<_>>() {
        // This folds the write-ahead log into the file, as the host's next start would.
        let checked = output(
            command("sqlite3")
                .arg(&file)
                .arg("PRAGMA wal_checkpoint(TRUNCATE); PRAGMA quick_check"),
        );
        assert!(checked.is_some_and(|text| text.ends_with("ok")), "sqlite3 failed on {file:?}");
    }
    for file in all_files() {
        let text = String::from_utf8_lossy(&fs::read(&file).unwrap()).into_owned();
        for path in local.iter().chain([&state]) {
            assert!(!text.contains(path.to_str().unwrap()), "{file:?} mentions {path:?}");
        }
    }
    let packed = command("tar")
        .current_dir(state)
        .args(["--create", "--gzip", "--sort=name", "--mtime=@0"])
        .args(["--owner=0", "--group=0", "--numeric-owner"])
        .args(stores)
        .output()
        .unwrap();
    assert!(packed.status.success(), "{}", String::from_utf8_lossy(&packed.stderr));
    packed.stdout
}

fn is_database(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "db" || extension == "sqlite")
}

fn files(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| files(entry.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}
