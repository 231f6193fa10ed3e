//! What the black-box tests share: a deployment on a real host, and the origin that it fetches from.

pub mod browser;
pub mod corpus;
pub mod deployment;
pub mod meter;
pub mod openapi;
pub mod origin;
pub mod packages;
pub mod redis;
pub mod released;
pub mod renderer;
pub mod sitemap;
pub mod timing;

use std::sync::RwLock;

use libtest_mimic::{Arguments, Conclusion, Trial};
use xtask::Host;

pub const HOSTS: [Host; 3] = [Host::Native, Host::Worker, Host::Spin];

/// These fill both cores by themselves. Beside others, a lease could lapse before its renewal is heard.
const ALONE: [&str; 2] = ["worker::politeness::crowds", "spin::politeness::crowds"];

/// Why a test on `host` cannot run here, if it cannot.
pub fn obstacle(host: Host) -> Option<&'static str> {
    static HAS_SPIN: std::sync::LazyLock<bool> =
        std::sync::LazyLock::new(xtask::toolchain::has_spin);
    (host == Host::Spin && !*HAS_SPIN).then_some("Spin 4 is not on PATH")
}

/// A test that is reported as ignored, with the reason, if there is an obstacle.
pub fn trial(name: String, obstacle: Option<&str>, test: impl FnOnce() + Send + 'static) -> Trial {
    let name = obstacle.map_or(name.clone(), |reason| format!("{name} (skipped: {reason})"));
    let is_alone = ALONE.iter().any(|own| name.contains(own));
    let run = move || {
        static MACHINE: RwLock<()> = RwLock::new(());
        let _turn =
            if is_alone { (Some(MACHINE.write()), None) } else { (None, Some(MACHINE.read())) };
        test();
        Ok(())
    };
    Trial::test(name, run).with_ignored_flag(obstacle.is_some())
}

pub fn run(trials: Vec<Trial>) -> Conclusion {
    let mut arguments = Arguments::from_args();
    // They spend most of their time waiting for a host's rate or a timeout.
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    arguments.test_threads.get_or_insert(cores.max(4));
    libtest_mimic::run(&arguments, trials)
}

/// Runs `work` on `count` threads that start together, and returns what each gave.
pub fn at_once<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let start = std::sync::Barrier::new(count);
    let run = &|index| {
        start.wait();
        work(index)
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..count).map(|index| scope.spawn(move || run(index))).collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}

/// Pairs test functions with their paths.
#[macro_export]
macro_rules! named {
    ($($test:path),* $(,)?) => {
        &[$((stringify!($test), $test)),*]
    };
}
