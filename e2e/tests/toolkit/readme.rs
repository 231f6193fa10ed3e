//! The README's `sitely` and `curl` commands, run as they are written, with the shipped fixtures for the web.

use std::process::Command;
use std::{env, fs};

use sitely_e2e::deployment::{ADMIN_SECRET, Deployment, build};
use tempfile::TempDir;
use xtask::shell::root;
use xtask::{Host, fixtures};

fn commands(program: &str) -> Vec<String> {
    let readme = fs::read_to_string(root().join("README.md")).unwrap();
    let blocks = readme.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let lines = blocks.flat_map(str::lines).filter(|line| line.starts_with(program));
    let commands: Vec<_> = lines.map(str::to_owned).collect();
    assert!(!commands.is_empty(), "the README runs no {program}");
    commands
}

#[test]
fn its_requests_are_answered() {
    let via = fixtures::serve(&root().join("sites")).unwrap();
    let service = Deployment::start(Host::Native, &[("FETCH_VIA", &via)]);
    for command in commands("curl ") {
        let (options, target) = command.split_once("'http://127.0.0.1:8787").unwrap();
        let target = target.strip_suffix('\'').unwrap();
        let answer = match options {
            "curl " => service.visit(target),
            "curl -H \"Authorization: Bearer $KEY\" " => service.get(target),
            _ => panic!("nothing checks `{command}`"),
        };
        assert!(answer.ok().to_string().contains(r#""title":"Lighthouse"#), "{command}");
    }
}

#[test]
fn its_commands_succeed() {
    let (via, service) =
        (fixtures::serve(&root().join("sites")).unwrap(), Deployment::start(Host::Native, &[]));
    let folder = TempDir::new().unwrap();
    let saved = fs::read_dir(root().join("sites/wikipedia/fixtures/article"))
        .unwrap()
        .map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap())
        .find(|page| page.contains("<title>Lighthouse"));
    fs::write(folder.path().join("saved.html"), saved.unwrap()).unwrap();
    fs::write(folder.path().join("urls.txt"), "en.wikipedia.org/wiki/Lighthouse").unwrap();
    let tenant = service.tenant(&serde_json::json!({"id": "acme"}));
    let programs = build(Host::Native).parent().unwrap().to_owned();
    let path = format!("{}:{}", programs.display(), env::var("PATH").unwrap());
    for command in commands("sitely ") {
        let mut shell = Command::new("sh");
        shell.current_dir(&folder).args(["-c", &command]).envs([
            ("PATH", path.as_str()),
            ("FETCH_VIA", &via),
            ("URL", service.url()),
            ("SITELY_KEY", &tenant.key),
            ("ADMIN_SECRET", ADMIN_SECRET),
        ]);
        let output = shell.output().unwrap();
        let [out, err] = [&output.stdout, &output.stderr].map(|own| String::from_utf8_lossy(own));
        // `cards` fails a page that has faults, and the fixtures have no pictures.
        let has_worked = output.status.success() || err.contains("findings at the error level");
        assert!(has_worked, "{command}:\n{out}{err}");
    }
    let installed = tenant.admin("GET", "/v1/admin/packages/my-site", "");
    assert_eq!(installed.ok()["versions"][0]["active"], true);
}
