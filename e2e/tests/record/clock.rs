//! The hosts' wall clock, moved by libfaketime. Only recording needs it: the tests run on the real one.

use std::time::UNIX_EPOCH;
use std::{env, fs};

use tempfile::NamedTempFile;
use xtask::shell::{command, output};

pub struct Clock {
    offset: NamedTempFile,
}

impl Clock {
    /// Puts every process that starts from now on under this clock.
    ///
    /// # Safety
    /// It changes the environment, so no other thread may be running.
    pub unsafe fn install() -> Self {
        let library =
            output(command("faketime").args(["-m", "-f", "+0", "printenv", "LD_PRELOAD"]))
                .expect("faketime is not on PATH");
        let clock = Self { offset: NamedTempFile::new().unwrap() };
        fs::write(&clock.offset, "+0").unwrap();
        unsafe {
            env::set_var("LD_PRELOAD", library);
            env::set_var("FAKETIME_TIMESTAMP_FILE", clock.offset.path());
            env::set_var("FAKETIME_DONT_FAKE_MONOTONIC", "1");
            env::set_var("NO_FAKE_STAT", "1");
        }
        clock
    }

    /// Runs on from `time`, which `date` has to understand.
    pub fn set(&self, time: &str) {
        let mut date = command("date");
        let seconds = output(date.args(["--utc", "--date", time, "+%s"]).env_remove("LD_PRELOAD"));
        let offset = seconds.unwrap().parse::<i64>().unwrap() - real_seconds();
        fs::write(&self.offset, format!("{offset:+}")).unwrap();
    }
}

pub fn real_seconds() -> i64 {
    UNIX_EPOCH.elapsed().unwrap().as_secs() as i64
}
