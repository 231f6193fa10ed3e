//! Counts of the values that are right.

use serde_json::{Value, json};
use sitely_e2e::corpus;
use sitely_opensite::{Reader, Visit};
use sitely_site::{Definition, ReadOptions, Response, parse_url};
use sitely_values::{money, words};

/// Model-labelled. Each list has all that the page can rightly be said to have: a headline and the title of its
/// tab, or the day where it was written and the day in UTC.
const LABELS: &str = include_str!("labels.jsonl");

fn lines_of(text: &str) -> impl Iterator<Item = Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap())
}

/// A title may add its site's name, and an author a co-author or a paper.
pub fn records_are_right() {
    let (pages, mut right, mut wrong) = (corpus::pages("cards", ""), [0; 3], [0; 3]);
    for page in &pages {
        let labels = lines_of(LABELS).find(|labels| labels["file"] == page.file.as_str()).unwrap();
        let mut reader = Reader::new(Visit::new(page.url.parse().unwrap(), Default::default()));
        _ = reader.write(&page.bytes());
        let record = json!(reader.finish().record);
        let values = [
            ("title", &record["title"]),
            ("author", &record["author"]["name"]),
            ("date", &record["published_at"]),
        ];
        for (index, (key, value)) in values.into_iter().enumerate() {
            let Some(value) = value.as_str().filter(|value| !value.is_empty()) else { continue };
            let mut labels = labels[key].as_array().unwrap().iter().filter_map(Value::as_str);
            if labels.any(|label| {
                if key == "date" {
                    value.starts_with(label)
                } else {
                    words(value).contains(&words(label))
                }
            }) {
                right[index] += 1;
            } else {
                wrong[index] += 1;
                println!(
                    "{} has the wrong {key}: {value}, from {}",
                    page.file, record["sitely"]["sources"]
                );
            }
        }
    }
    println!(
        "of {} pages' titles, authors and dates, {right:?} are right and {wrong:?} wrong",
        pages.len()
    );
    assert!(wrong[0] == 0 && wrong[1] <= 1 && wrong[2] <= 1);
    assert!(right[0] >= 123 && right[1] >= 89 && right[2] >= 90);
}

/// The labels are those of price-parser's contributors.
pub fn prices_are_right() {
    let cases =
        std::fs::read_to_string(xtask::shell::corpus().unwrap().join("../cases/prices.jsonl"))
            .unwrap();
    let (mut right, mut wrong) = (0, 0);
    for case in lines_of(&cases) {
        let amount = money(case["text"].as_str().unwrap_or_default(), None, None)
            .ok()
            .map(|price| price.amount);
        if amount == case["amount"].as_f64() {
            right += 1;
        } else {
            wrong += usize::from(amount.is_some());
            println!("{case} gives {amount:?}");
        }
    }
    println!("of {} prices, {right} are right and {wrong} wrong", cases.lines().count());
    assert!(right >= 510 && wrong <= 2);
}

pub fn extends_alone_reads_recipes() {
    let toml = r#"
        site = { id = "any", name = "Any", version = "1.0.0", origins = ["recipes.test"] }
        pages.recipe = { url = "/", validate = "html" }
        resources.recipe = { page = "recipe", ttl = "daily", extends = "Recipe" }
    "#;
    let site = Definition::from_toml(&[("site.toml", toml)]).unwrap().compile().unwrap();
    let target = site.target(parse_url("recipes.test").unwrap(), None).unwrap();
    let (pages, mut matched) = (corpus::pages("recipes", ""), [0, 0]);
    for page in &pages {
        let expected =
            std::fs::read(page.path.to_str().unwrap().replace(".html.gz", ".expected.json"))
                .unwrap();
        let expected: serde_json::Value = serde_json::from_slice(&expected).unwrap();
        let reading =
            target.read(&Response::ok(parse_url(&page.url).unwrap()), ReadOptions::default());
        let recipe = reading
            .run(&page.bytes())
            .map(|mut page| page.data["recipe"].take())
            .unwrap_or_default();
        let squeezed = |value: &serde_json::Value| {
            value.to_string().replace("\\n", "").replace(char::is_whitespace, "")
        };
        for (count, (own, theirs)) in
            matched.iter_mut().zip([("name", "title"), ("recipeIngredient", "ingredients")])
        {
            if squeezed(&recipe[own]) == squeezed(&expected[theirs]) {
                *count += 1;
            } else {
                println!(
                    "{} has another {own}:\n  {:.400}\n  {:.400}",
                    page.file,
                    recipe[own].to_string(),
                    expected[theirs].to_string()
                );
            }
        }
    }
    println!(
        "of {} recipes, {} titles and {} ingredient lists match",
        pages.len(),
        matched[0],
        matched[1]
    );
    assert!(matched[0] >= 38 && matched[1] >= 32);
}
