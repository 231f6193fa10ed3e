//! The hosts' wall clock, moved by `clock.c`. Only recording needs it: the tests run on the real one.

use std::time::UNIX_EPOCH;
use std::{env, fs};

use tempfile::TempDir;
use xtask::shell::{command, output, run};

pub struct Clock {
    folder: TempDir,
}

impl Clock {
    /// Puts every process that starts from now on under this clock.
    ///
    /// # Safety
    /// It changes the environment, so no other thread may be running.
    pub unsafe fn install() -> Self {
        let clock = Self { folder: TempDir::new().unwrap() };
        let library = clock.folder.path().join("clock.so");
        run(command("cc")
            .args(["-shared", "-fPIC", "e2e/tests/record/clock.c", "-o"])
            .arg(&library))
        .unwrap();
        clock.set("now");
        unsafe {
            env::set_var("LD_PRELOAD", library);
            env::set_var("SITELY_CLOCK_OFFSET", clock.folder.path().join("offset"));
        }
        clock
    }

    /// Has the next process start at `time`, which `date` has to understand.
    pub fn set(&self, time: &str) {
        let mut date = command("date");
        let seconds = output(date.args(["--utc", "--date", time, "+%s"]).env_remove("LD_PRELOAD"));
        let offset = seconds.unwrap().parse::<i64>().unwrap() - real_seconds();
        fs::write(self.folder.path().join("offset"), format!("{offset:+}")).unwrap();
    }
}

pub fn real_seconds() -> i64 {
    UNIX_EPOCH.elapsed().unwrap().as_secs() as i64
}
