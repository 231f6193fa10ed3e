//! The TypeScript client, the OpenAPI document, a client made from it and MCP's and Firecrawl's official clients, against the real Worker.

use std::fs;
use std::path::Path;
use std::time::Duration;

use libtest_mimic::Trial;
use sitely_e2e::browser::{self, Browser};
use sitely_e2e::deployment::{ADMIN_SECRET, Deployment, build};
use sitely_e2e::origin::Reply;
use sitely_e2e::trial;
use tempfile::TempDir;
use xtask::Host;
use xtask::shell::root;
use xtask::toolchain::{Toolchain, npm_program, python_program};

use crate::jobs::article;
use crate::{product, titled};

pub fn trials() -> [Trial; 5] {
    let named = |name: &str, obstacle, test: fn(&Project)| {
        trial(format!("worker::client::{name}"), obstacle, move || test(&Project::start()))
    };
    [
        named("its_tests_pass_and_its_package_works", None, its_tests_pass_and_its_package_works),
        named("it_works_from_another_origin", browser::obstacle(), it_works_from_another_origin),
        named("a_generated_python_client_works", None, a_generated_python_client_works),
        named("the_official_mcp_clients_work", None, the_official_mcp_clients_work),
        named("the_official_firecrawl_clients_work", None, the_official_firecrawl_clients_work),
    ]
}

/// A user's empty project, and a deployment for it to call.
struct Project {
    service: Deployment,
    folder: TempDir,
    toolchain: Toolchain,
}

impl Project {
    fn start() -> Self {
        let service = Deployment::start(Host::Worker, &[]);
        serve_pages(&service);
        let toolchain = Toolchain::default().with_node().unwrap();
        Self { service, folder: TempDir::new().unwrap(), toolchain }
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.folder.path().join(name), text).unwrap();
    }

    fn copy(&self, file: &str) {
        let source = root().join(file);
        fs::copy(&source, self.folder.path().join(source.file_name().unwrap())).unwrap();
    }

    /// What the program printed.
    fn run(&self, program: impl AsRef<Path>, arguments: &[&str]) -> String {
        let settings = [
            ("SITELY_URL", self.service.url()),
            ("SITELY_KEY", &self.service.key),
            ("ADMIN_SECRET", ADMIN_SECRET),
            ("FETCH_VIA", &self.service.origin.via),
        ];
        let mut command = self.toolchain.command(program.as_ref()).unwrap();
        let output =
            command.current_dir(&self.folder).args(arguments).envs(settings).output().unwrap();
        let printed = String::from_utf8(output.stdout).unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{arguments:?}:\n{printed}{errors}");
        printed
    }

    fn install_the_client(&self) {
        // Packing compiles into `client/dist`.
        static PACKING: std::sync::Mutex<()> = std::sync::Mutex::new(());
        let _lock = PACKING.lock();
        let packed =
            self.run("npm", &["pack", root().join("client").to_str().unwrap(), "--silent"]);
        self.write("package.json", r#"{"type": "module"}"#);
        self.run("npm", &["install", "--offline", "--no-audit", packed.trim()]);
    }
}

fn its_tests_pass_and_its_package_works(project: &Project) {
    let tests = root().join("client/test/client.test.ts");
    let report = project.run("node", &["--test", "--test-reporter=tap", tests.to_str().unwrap()]);
    let count = fs::read_to_string(&tests).unwrap().matches("\ntest(").count();
    assert!(report.contains(&format!("# pass {count}\n")), "{report}");

    project.install_the_client();
    let readme =
        fs::read_to_string(project.folder.path().join("node_modules/sitely/README.md")).unwrap();
    project.write("example.js", readme.split("```js").nth(1).unwrap().split("```").next().unwrap());
    assert_eq!(project.run("node", &["example.js"]), "Lighthouse\nlive Lighthouse\n");

    project.write("sites.ts", &project.run(build(Host::Native), &["types"]));
    project.copy("client/test/types.ts");
    project.copy("client/test/released.ts");
    project.run(
        npm_program("tsc"),
        &[
            "--noEmit",
            "--strict",
            "--module",
            "nodenext",
            "--target",
            "es2022",
            "types.ts",
            "released.ts",
        ],
    );

    project.write("served.json", &project.service.visit("/openapi.json").ok().to_string());
    project.write("printed.json", &project.run(build(Host::Native), &["openapi"]));
    for document in ["served.json", "printed.json"] {
        assert!(project.run(npm_program("validate-api"), &[document]).contains("\"valid\": true"));
    }
}

fn a_generated_python_client_works(project: &Project) {
    let generator =
        python_program("xtask/pins/openapi-python-client.txt", "openapi-python-client").unwrap();
    // The default hooks only format the code.
    project.write("config.json", r#"{"post_hooks": []}"#);
    let url = format!("{}/openapi.json", project.service.url());
    project.run(
        &generator,
        &[
            "generate",
            "--url",
            &url,
            "--config=config.json",
            "--meta=none",
            "--output-path=sitely_client",
            "--fail-on-warning",
        ],
    );
    project.copy("e2e/tests/hosts/generated_client.py");
    assert_eq!(
        project.run(generator.with_file_name("python"), &["generated_client.py"]),
        "success Kettle\nLighthouse\nlive Cards\n"
    );
}

fn the_official_mcp_clients_work(project: &Project) {
    let python = python_program("xtask/pins/mcp.txt", "mcp").unwrap().with_file_name("python");
    let (sitely, calls) = (build(Host::Native), "6 # Lighthouse Lighthouse true Cards");
    for (program, script) in [(Path::new("node"), "mcp_client.mjs"), (&python, "mcp_client.py")] {
        let script = root().join("e2e/tests/hosts").join(script);
        let printed = project.run(program, &[script.to_str().unwrap(), sitely.to_str().unwrap()]);
        assert_eq!(printed, format!("2026-07-28 {calls}\n2025-11-25 {calls}\n").repeat(2));
    }
}

fn the_official_firecrawl_clients_work(project: &Project) {
    let python = python_program("xtask/pins/firecrawl.txt", "python").unwrap();
    for (program, script, name) in
        [(Path::new("node"), "firecrawl_client.mjs", "js"), (&python, "firecrawl_client.py", "py")]
    {
        let (origin, at) =
            (&project.service.origin, |path: &str| format!("https://{name}.firecrawl.test/{path}"));
        origin.serve(&at(""), article("Home", &["one", "two", "missing"]));
        origin.serve(&at("one"), article("One", &[]));
        origin.serve(&at("two"), article("Two", &[]));
        origin.serve_under(&at("n/"), article("Slow", &[]).after(Duration::from_secs(5)));
        assert_eq!(
            project.run(program, &[root().join("e2e/tests/hosts").join(script).to_str().unwrap()]),
            "# Home 3 200\n/one\ncompleted Home One not_found\ncompleted One Two\n1 true true cancelled false\n400\n"
        );
    }
}

fn serve_pages(service: &Deployment) {
    let serve =
        |path: &str, reply| service.origin.serve(&format!("https://client.lab.test/{path}"), reply);
    ["p/1", "p/a&b"].into_iter().for_each(|path| serve(path, product("Kettle")));
    serve("p/slow", product("Slow").after(Duration::from_secs(3)));
    (1..=3).for_each(|number| {
        serve(
            &format!("list/{number}"),
            Reply::html(format!(
                "<h1>List</h1><ul><li>{number}</ul><a href={}>next</a>",
                number + 1
            )),
        )
    });
    service.origin.serve("https://cards.client.test/", titled("Cards", ""));
    let fixtures = fs::read_dir(root().join("sites/wikipedia/fixtures/article"))
        .unwrap()
        .map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap());
    let lighthouse = fixtures.into_iter().find(|text| text.contains("<title>Lighthouse")).unwrap();
    service.origin.serve("https://en.wikipedia.org/wiki/Lighthouse", Reply::html(lighthouse));
}

fn it_works_from_another_origin(project: &Project) {
    project.install_the_client();
    let (service, dist) =
        (&project.service, project.folder.path().join("node_modules/sitely/dist"));
    for file in fs::read_dir(dist).unwrap().map(Result::unwrap) {
        let script =
            Reply::html(fs::read(file.path()).unwrap()).header("content-type", "text/javascript");
        service.origin.serve(&format!("http://app.test/{}", file.file_name().display()), script);
    }
    let script = format!(
        "import {{ Sitely }} from './index.js';
         const sitely = new Sitely({{ baseUrl: '{}', apiKey: '{}' }});
         const {{ data }} = await sitely.site('client.lab.test').resource('product', {{ id: 1 }}, {{ version: '2' }});
         document.body.innerText = `${{data.name}} ${{await sitely.keys.remove('none').catch((error) => error.requestId.length)}}`;",
        service.url(),
        service.key
    );
    service.origin.serve(
        "http://app.test/",
        Reply::html(format!("<body><script type=module>{script}</script>")),
    );
    let browser = Browser::start(&service.origin);
    browser.open("http://app.test/");
    assert_eq!(browser.text("body"), "Kettle 24");
}
