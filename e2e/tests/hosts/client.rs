//! The TypeScript client and the OpenAPI document, against the real Worker.

use std::fs;
use std::path::Path;
use std::time::Duration;

use sitely_e2e::browser::{self, Browser};
use sitely_e2e::deployment::{ADMIN_SECRET, Deployment, build};
use sitely_e2e::origin::Reply;
use tempfile::TempDir;
use xtask::Host;
use xtask::shell::root;
use xtask::toolchain::Toolchain;

use crate::{product, titled};

pub fn its_tests_pass_and_its_package_works() {
    let (service, toolchain) =
        (Deployment::start(Host::Worker, &[]), Toolchain::default().with_node().unwrap());
    serve_pages(&service);
    let run = |folder: &Path, program: &Path, arguments: &[&str]| {
        let settings = [
            ("SITELY_URL", service.url()),
            ("SITELY_KEY", &service.key),
            ("ADMIN_SECRET", ADMIN_SECRET),
        ];
        let output = toolchain
            .command(program)
            .unwrap()
            .current_dir(folder)
            .args(arguments)
            .envs(settings)
            .output()
            .unwrap();
        let printed = String::from_utf8(output.stdout).unwrap();
        assert!(
            output.status.success(),
            "{arguments:?}:\n{printed}{}",
            String::from_utf8_lossy(&output.stderr)
        );
        printed
    };
    let (node, npm, tools) =
        (Path::new("node"), Path::new("npm"), root().join("node_modules/.bin"));
    assert!(
        run(root(), node, &["--test", "--test-reporter=tap", "client/test/client.test.ts"])
            .contains("# pass 10")
    );

    let empty = TempDir::new().unwrap();
    let (folder, write) =
        (empty.path(), |name: &str, text: &str| fs::write(empty.path().join(name), text).unwrap());
    let packed = run(
        root(),
        npm,
        &["pack", "./client", "--silent", "--pack-destination", folder.to_str().unwrap()],
    );
    write("package.json", r#"{"type": "module"}"#);
    run(folder, npm, &["install", "--offline", "--no-audit", packed.trim()]);
    let readme = fs::read_to_string(folder.join("node_modules/sitely/README.md")).unwrap();
    write("example.js", readme.split("```js").nth(1).unwrap().split("```").next().unwrap());
    assert_eq!(run(folder, node, &["example.js"]), "Lighthouse\nlive Lighthouse\n");

    write("sites.ts", &run(folder, &build(Host::Native), &["types"]));
    write("types.ts", &fs::read_to_string(root().join("client/test/types.ts")).unwrap());
    run(
        folder,
        &tools.join("tsc"),
        &["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022", "types.ts"],
    );

    write("served.json", &service.visit("/openapi.json").ok().to_string());
    write("printed.json", &run(folder, &build(Host::Native), &["openapi"]));
    for document in ["served.json", "printed.json"] {
        assert!(run(folder, &tools.join("validate-api"), &[document]).contains("\"valid\": true"));
    }
    match browser::obstacle() {
        Some(reason) => eprintln!("skipped the client in a browser: {reason}"),
        None => it_works_from_another_origin(&service, &folder.join("node_modules/sitely/dist")),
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
    let article = fixtures.into_iter().find(|text| text.contains("<title>Lighthouse")).unwrap();
    service.origin.serve("https://en.wikipedia.org/wiki/Lighthouse", Reply::html(article));
}

fn it_works_from_another_origin(service: &Deployment, dist: &Path) {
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
    let browser = Browser::with_scripts(&service.origin);
    browser.open("http://app.test/");
    assert_eq!(browser.text("body"), "Kettle 24");
}
