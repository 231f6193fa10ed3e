//! The docs' links lead somewhere, and the `cargo` commands that they give exist.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use xtask::shell::root;

fn pages() -> Vec<PathBuf> {
    let within = |folder| fs::read_dir(root().join(folder)).unwrap().map(|own| own.unwrap().path());
    let readmes = within("sites").chain([root().to_owned(), root().join("client")]);
    let files = within("docs").chain(readmes.map(|folder| folder.join("README.md")));
    files.filter(|file| file.is_file() && file.extension() == Some("md".as_ref())).collect()
}

/// Each heading's fragment, as GitHub makes it.
fn anchors(markdown: &str) -> Vec<String> {
    let (mut anchors, mut heading) = (Vec::new(), String::new());
    for event in Parser::new(markdown) {
        match event {
            Event::Start(Tag::Heading { .. }) => heading.clear(),
            Event::Text(text) | Event::Code(text) => heading += &text,
            Event::End(TagEnd::Heading(_)) => {
                heading.retain(|c| c.is_alphanumeric() || " -_".contains(c));
                anchors.push(heading.to_lowercase().replace(' ', "-"));
            }
            _ => {}
        }
    }
    anchors
}

fn broken_links(page: &Path, markdown: &str) -> Vec<String> {
    let is_broken = |link: &String| {
        let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
        let target = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
        let has_anchor = || anchors(&fs::read_to_string(&target).unwrap()).contains(&anchor.into());
        !(target.exists() && (anchor.is_empty() || has_anchor()))
    };
    let links = Parser::new_ext(markdown, Options::ENABLE_TABLES).filter_map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
            Some(dest_url.into_string())
        }
        _ => None,
    });
    links.filter(|link| !link.contains("://")).filter(is_broken).collect()
}

#[test]
fn every_link_leads_to_a_file_and_its_heading() {
    let of_page = |page: PathBuf| {
        let links = broken_links(&page, &fs::read_to_string(&page).unwrap());
        links.into_iter().map(move |link| format!("{}: {link}", page.display()))
    };
    assert_eq!(pages().into_iter().flat_map(of_page).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_missing_file_or_heading_is_noticed() {
    let markdown = "[a](docs/cli.md#cargo-xtask) [b](docs/cli.md#cargo) ![c](docs/none.png)";
    assert_eq!(
        broken_links(&root().join("README.md"), markdown),
        ["docs/cli.md#cargo", "docs/none.png"]
    );
}

#[test]
fn the_readme_lists_every_page() {
    let readme = fs::read_to_string(root().join("README.md")).unwrap();
    for page in pages().iter().filter(|page| page.starts_with(root().join("docs"))) {
        let name = page.file_name().unwrap().display();
        assert!(readme.contains(&format!("](docs/{name}) |")), "the README's table lacks {name}");
    }
}

/// The toolkit's tests run the README's other commands.
#[test]
fn the_readmes_cargo_commands_are_understood() {
    let readme = fs::read_to_string(root().join("README.md")).unwrap();
    let commands: Vec<_> = readme.lines().filter(|line| line.starts_with("cargo ")).collect();
    assert!(commands.len() > 1);
    for line in commands {
        match &line.split('#').next().unwrap().split_whitespace().collect::<Vec<_>>()[1..] {
            ["xtask", arguments @ ..] => {
                let mut xtask = Command::new(env!("CARGO_BIN_EXE_xtask"));
                let output = xtask.args(arguments).arg("--help").output().unwrap();
                assert!(output.status.success(), "{line}: {output:?}");
            }
            ["install", "--locked", "--path", folder] => {
                assert!(root().join(folder).join("src/main.rs").is_file(), "{line}");
            }
            _ => panic!("nothing checks `{line}`"),
        }
    }
}
