//! `sitely run` and `sitely crawl`.

use std::fs;
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use sitely_e2e::deployment::{Deployment, build};
use sitely_e2e::named;
use sitely_e2e::origin::Origin;
use sitely_e2e::timing::wait_until;
use tempfile::TempDir;
use xtask::Host;
use xtask::shell::{command, output};

use super::{article, texts};

pub const WITHOUT_A_SERVER: &[(&str, fn())] =
    named![a_stopped_job_is_resumed, a_crawl_fills_a_folder];

fn sitely(folder: &TempDir, origin: &Origin, arguments: &str) -> Command {
    let mut sitely = Command::new(build(Host::Native));
    sitely
        .current_dir(folder)
        .args(arguments.split(' '))
        .envs([("FETCH_VIA", &*origin.via), ("FETCH_DEFAULT_RPS", "10")]);
    sitely
}

#[track_caller]
fn expect(output: &Output, code: i32, mentions: &str) {
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(code)
            && said.contains(mentions)
            && !said.contains("requestId"),
        "{}: {said}",
        output.status
    );
}

fn lines(text: &[u8]) -> Vec<Value> {
    serde_json::Deserializer::from_slice(text).into_iter().map(Result::unwrap).collect()
}

fn a_stopped_job_is_resumed() {
    let (folder, origin) = (TempDir::new().unwrap(), Origin::start());
    origin.serve_under("https://resumed.test/page/", article("Page", &[]));
    let urls: Vec<_> =
        (0..40).map(|number| format!("https://resumed.test/page/{number}")).collect();
    fs::write(folder.path().join("urls.txt"), urls.join("\r\n")).unwrap();
    let run = || sitely(&folder, &origin, "run urls.txt --reading content --out pages.ndjson");
    let written = || lines(&fs::read(folder.path().join("pages.ndjson")).unwrap());

    let first = run().stderr(Stdio::piped()).spawn().unwrap();
    wait_until(|| origin.visits("https://resumed.test/page/").len() > 5);
    output(command("kill").args(["-INT", &first.id().to_string()])).unwrap();
    expect(&first.wait_with_output().unwrap(), 130, "the same command goes on");
    assert!((6..40).contains(&written().len()));

    expect(&run().output().unwrap(), 0, "40 of 40 pages were read");
    assert_eq!(texts(&written(), "/url"), urls);
    assert_eq!(origin.visits("https://resumed.test/page/").len(), 40, "no page is read twice");
    expect(
        &sitely(&folder, &origin, "run urls.txt --option scope=most --out other.csv")
            .output()
            .unwrap(),
        2,
        "`scope` is main or all",
    );
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2, "nothing else is left");
}

fn a_crawl_fills_a_folder() {
    let (folder, origin) = (TempDir::new().unwrap(), Origin::start());
    let site = format!("http://{}", origin.address);
    let links = ["/docs/Tides.html", "/docs/tides?page=2", "/..%2F..%2Fout", "/missing"];
    origin.serve(&format!("{site}/"), article("Home", &links));
    links[..3].iter().for_each(|link| origin.serve(&format!("{site}{link}"), article(link, &[])));
    let mut crawl = sitely(&folder, &origin, &format!("crawl {} --out pages/", origin.address));
    expect(
        &crawl.env_remove("FETCH_VIA").output().unwrap(),
        0,
        "4 of 5 pages were read, and 1 failed",
    );
    let files =
        output(command("find").args([".", "-type", "f"]).current_dir(folder.path().join("pages")))
            .unwrap();
    let mut files: Vec<_> = files.lines().collect();
    files.sort();
    assert_eq!(
        files,
        [
            "./------out.md",
            "./docs/Tides.md",
            "./docs/tides-page-2.md",
            "./index.md",
            "./results.ndjson"
        ]
    );
    let home = fs::read_to_string(folder.path().join("pages/index.md")).unwrap();
    assert!(home.starts_with(&format!("---\nurl: \"{site}/\"\n---\n\n# Home")));
}

pub fn a_job_runs_on_a_deployment(service: &Deployment) {
    let (folder, member) = (TempDir::new().unwrap(), service.member());
    service.origin.serve("https://commanded.test/", article("Home", &["/next"]));
    service.origin.serve("https://commanded.test/next", article("Next", &[]));
    let arguments = format!("crawl commanded.test --to {} --key {}", service.url(), member.key);
    let child = sitely(&folder, &service.origin, &arguments)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    service.work_until(|| member.get("/v1/jobs").ok()["jobs"][0]["status"] == "done");
    let output = child.wait_with_output().unwrap();
    expect(&output, 0, "2 of 2");
    assert_eq!(texts(&lines(&output.stdout), "/data/title"), ["Home", "Next"]);
}
