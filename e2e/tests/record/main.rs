//! Records what a release stores on each host, for the upgrade tests. It runs once for each format, outside CI.
//!
//! In a checkout of the release, run `cargo xtask build HOST` for each host. Then, here:
//!
//! ```sh
//! cargo test --workspace --test record -- FORMAT CHECKOUT [HOST]...
//! ```
//!
//! It needs Linux, a C compiler and `sqlite3`.

mod answers;
mod archive;
mod clock;
mod lasting;
mod overdue;
mod release;

use std::fs;
use std::path::Path;

use serde_json::json;
use sitely_e2e::deployment::Deployment;
use sitely_e2e::{HOSTS, released};
use xtask::Host;

use crate::clock::Clock;
use crate::release::Release;

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [format, checkout, named @ ..] = &arguments[..] else {
        panic!("usage: record FORMAT CHECKOUT [HOST]...")
    };
    let by_name = |name: &String| {
        HOSTS.into_iter().find(|host| host.name() == name).expect("native, worker or spin")
    };
    let hosts = if named.is_empty() { HOSTS.to_vec() } else { named.iter().map(by_name).collect() };
    let release = Release::at(Path::new(checkout));
    // SAFETY: no other thread has started.
    let clock = unsafe { Clock::install() };
    for host in hosts {
        let folder = released::folder(format.parse().expect("a format is a number"), host);
        assert!(!folder.exists(), "{} is recorded, and never changes", folder.display());
        record(&release, &clock, host, &folder);
        println!("recorded {}", folder.display());
    }
}

fn record(release: &Release, clock: &Clock, host: Host, folder: &Path) {
    let mut service = Deployment::stopped_with(host, release.build(host));
    // The test packages are today's.
    service.launch.arguments.clear();
    released::configure(&mut service);
    let lasting = |service: &mut Deployment| {
        clock.set(lasting::TIME);
        service.restart(&[]);
        let made = lasting::write(service, release);
        service.stop();
        made
    };
    let overdue = |service: &mut Deployment| {
        clock.set(&release.earliest_time());
        overdue::serve_walked_site(service);
        service.restart(&[released::WALK]);
        let made = overdue::write(service, release);
        service.stop();
        made
    };
    // Given a later start, the native server would do the overdue work by itself. On the other hosts, the
    // maintenance that begins a walk would collect the usage that is to stay in the gate.
    let (lasting, overdue) = if host == Host::Native {
        (lasting(&mut service), overdue(&mut service))
    } else {
        let overdue = overdue(&mut service);
        (lasting(&mut service), overdue)
    };
    let state = archive::pack(host, service.state(), &[release.checkout()]);

    // The release reopens its state as the tests will: on the real clock.
    clock.set("now");
    service.restart(&[]);
    let notes = json!({
        "commit": release.commit(),
        "askedAt": clock::real_seconds(),
        "lasting": lasting,
        "overdue": overdue,
        "requests": answers::ask(&service, &lasting),
    });
    fs::create_dir_all(folder).unwrap();
    fs::write(folder.join("state.tar.gz"), state).unwrap();
    fs::write(folder.join("site.json"), release.template("1.0.0")).unwrap();
    fs::write(folder.join("answers.json"), format!("{notes:#}\n")).unwrap();
}
