//! The Worker's time to its first answer, beside that of the first release.

use std::fs;
use std::path::PathBuf;

use xtask::build::Recipe;
use xtask::shell::{command, output, run, target_dir};

use crate::runner::with_node;

const RELEASE: &str = "e686203";

/// Today's and the release's, in seconds.
pub fn seconds() -> [f64; 2] {
    let today = Recipe::WORKER.worker().unwrap().with_file_name("");
    let printed = output(
        with_node()
            .command("node")
            .unwrap()
            .arg("e2e/peers/cold-start.ts")
            .args([today, built_release()]),
    );
    serde_json::from_str(&printed.expect("e2e/peers/cold-start.ts failed")).unwrap()
}

/// It is built once, by its own tasks.
fn built_release() -> PathBuf {
    let checkout = target_dir().join("bench").join(RELEASE);
    let (built, archive) = (checkout.join("target/dist/worker"), checkout.with_extension("tar"));
    if !built.join("index_bg.wasm").exists() {
        fs::create_dir_all(&checkout).unwrap();
        run(command("git").args(["archive", RELEASE, "--output"]).arg(&archive)).unwrap();
        run(command("tar").arg("-xf").arg(archive).current_dir(&checkout)).unwrap();
        run(command("cargo").args(["xtask", "build", "worker"]).current_dir(&checkout)).unwrap();
    }
    built
}
