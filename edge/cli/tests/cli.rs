//! The command line, run as a user runs it.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a test fails by panicking")]

use std::fs;
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;
use xtask::server::{Server, client, free_port};
use xtask::shell::root;

const URL: &str = "https://en.wikipedia.org/wiki/Lighthouse";

fn sitely() -> Command {
    Command::new(env!("CARGO_BIN_EXE_sitely"))
}

/// Runs in a folder that holds `files`. Returns the exit code, the JSON printed and standard error.
fn run(files: &[(&str, &str)], arguments: &[&str]) -> (i32, Value, String) {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let output = sitely().current_dir(&folder).args(arguments).output().unwrap();
    let printed = serde_json::from_slice(&output.stdout).unwrap_or_default();
    (output.status.code().unwrap(), printed, String::from_utf8_lossy(&output.stderr).into())
}

#[test]
fn select_prints_text_content_with_either_driver() {
    for driver in ["stream", "tree"] {
        let (code, printed, _) = run(
            &[("a.html", "<ul><li>a &amp; <b>b</b><li> c</ul>")],
            &["select", "a.html", "ul > li", "--driver", driver],
        );
        assert_eq!((code, printed), (0, json!(["a & b", " c"])));
    }
}

#[test]
fn wrong_usage_exits_with_2() {
    for (arguments, message) in [
        (&["select", "a.html", "p >"][..], "not a valid selector"),
        (&["select", "missing.html", "p"], "missing.html"),
        (&["extract", "not a url", "--file", "a.html"], "not a usable URL"),
        (&["extract", URL, "--file", "a.html", "--site", "."], "no site.toml"),
        (&["replay"], "no saved pages"),
    ] {
        let (code, printed, error) = run(&[("a.html", "")], arguments);
        assert!(
            code == 2 && printed.is_null() && error.contains(message),
            "{arguments:?}: {code} {error}"
        );
    }
}

#[test]
fn a_failed_result_is_printed_and_exits_with_1() {
    let (code, printed, error) = run(&[("a.html", "")], &["extract", URL, "--file", "a.html"]);
    assert_eq!(
        (code, &printed["error"]["kind"], error.trim()),
        (1, &json!("empty_body"), "error: the response's body is empty")
    );
}

#[test]
fn a_package_on_disk_replaces_the_bundled_one_and_shows_its_mistakes() {
    let definition =
        "site = { id = 'mine', name = 'Mine', version = '1.0.0', origins = ['en.wikipedia.org'] }
        pages.any = { url = '/:path*', validate = 'h1' }
        resources.heading = { page = 'any', ttl = 'short', css = 'h1' }";
    let extract = |definition: &str| {
        run(
            &[("site.toml", definition), ("a.html", "<h1>Hi")],
            &["extract", URL, "--file", "a.html", "--site", "."],
        )
    };
    assert_eq!(extract(definition).1["data"], json!({"heading": "Hi"}));
    let (code, _, error) = extract(&definition.replace("ttl", "tll"));
    assert!(
        code == 1 && error.contains("site.toml:3:") && error.contains("did you mean `ttl`?"),
        "{error}"
    );
}

#[test]
fn extract_fetches_what_replay_serves() {
    let port = free_port(None).unwrap();
    let replay = Server::start(
        sitely().args(["replay", "--port", &port.to_string()]).arg(root().join("sites")),
        port,
        None,
    )
    .unwrap();
    let output = sitely()
        .args(["extract", URL])
        .env("FETCH_VIA", format!("{}/?url={{url}}", replay.url))
        .output()
        .unwrap();
    assert_eq!(
        serde_json::from_slice::<Value>(&output.stdout).unwrap()["data"]["article"]["title"],
        "Lighthouse"
    );
    let unknown = client(Duration::from_secs(10))
        .get(format!("{}/?url=https://unknown.test/", replay.url))
        .call();
    assert_eq!(unknown.unwrap().status(), 404);
}
