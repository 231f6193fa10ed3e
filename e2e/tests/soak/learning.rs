//! How well `sitely learn` reads a site's other pages, beside AutoScraper. The right values are what the site's own
//! package reads, which the corpus tests check.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::process::Output;
use std::time::Duration;

use serde_json::{Value, json};
use sitely_e2e::corpus::{self, Page};
use sitely_e2e::timing::timed;
use sitely_site::{ReadOptions, Response, folder};
use tempfile::TempDir;
use xtask::Host;
use xtask::shell::{command, output, root};
use xtask::toolchain::python_program;

/// A set of the corpus, the start of its files' names, their pattern, and each field with where its package has it.
#[rustfmt::skip]
const TASKS: [(&str, &str, &str, &str); 19] = [
    ("more", "amazon/", "", "name=product/name rating=product/aggregateRating/ratingValue ratings=product/aggregateRating/ratingCount asin=product/sku image=product/image/0"),
    ("more", "bandcamp/", "/album/:slug", "name=album/name artist=album/byArtist/name cover=album/image/0 released=album/datePublished tracks[]=album/track/*/name"),
    ("more", "discourse/", "/t/:slug/:id", "title=topic/title author=posts/0/author created=topic/createdAt url=topic/url"),
    ("more", "ebay/", "/itm/:id", "name=product/name image=product/image/0 id=product/sku url=product/url"),
    ("more", "goodreads/", "/book/show/:id", "title=book/name author=book/author/0/name pages=book/numberOfPages rating=book/aggregateRating/ratingValue published=book/firstPublished genres[]=book/genre/*"),
    ("more", "googleplay/", "/store/apps/details?id=:id", "name=app/name developer=app/author/0/name ratings=app/aggregateRating/ratingCount downloads=app/downloads updated=app/dateModified"),
    ("more", "imdb/", "/title/:id/", "title=movie/name year=movie/year rating=movie/aggregateRating/ratingValue poster=movie/image/0 genres[]=movie/genre/*"),
    ("more", "letterboxd/", "/film/:slug/", "title=movie/name year=movie/year director=movie/director/0/name rating=movie/aggregateRating/ratingValue genres[]=movie/genre/*"),
    ("more", "shopify/", "/products/:handle", "name=product/name brand=product/brand/name price=product/offers/0/price url=product/url"),
    ("more", "steam/", "", "name=app/name released=app/datePublished developer=app/author/0/name price=app/offers/0/price reviews=app/aggregateRating/reviewCount tags[]=app/tags/*"),
    ("more", "substack/", "/p/:slug", "title=article/headline subtitle=article/subtitle author=article/author/0/name published=article/datePublished likes=article/likeCount"),
    ("more", "woocommerce/", "/:path*", "name=product/name sku=product/sku price=product/offers/0/price image=product/image/0"),
    ("more", "youtube/", "/watch?v=:id", "title=video/name channel=video/author/0/name views=video/viewCount uploaded=video/uploadDate category=video/genre"),
    ("sites", "arxiv/", "/abs/:id", "title=paper/title abstract=paper/abstract pdf=paper/pdf authors[]=paper/authors/*"),
    ("sites", "github/", "/:owner/:name", "name=repository/name owner=repository/owner description=repository/description stars=repository/stars forks=repository/forks"),
    ("sites", "hackernews/list", "/", "rows[].title=stories/*/title rows[].url=stories/*/url rows[].points=stories/*/points rows[].author=stories/*/author"),
    ("sites", "stackexchange/", "/questions/:id/:slug", "title=question/title score=question/score asked=question/askedAt answers=question/answerCount tags[]=question/tags/*"),
    ("sites", "toscrape/quotes", "/page/:n/", "rows[].author=quotes/*/author rows[].link=quotes/*/authorUrl tags[]=quotes/*/tags/* first=quotes/0/author"),
    ("sites", "wikipedia/", "/wiki/:title", "title=article/title url=article/url image=article/image pageId=article/pageId categories[]=article/categories/*"),
];
/// Of a site's pages, so many are each learned from in turn. The others would only let one site outweigh the rest.
const MAX_PAGES: usize = 5;
const ITEMS_GIVEN: usize = 2;

struct Labelled {
    page: Page,
    /// A field that the page lacks has no values.
    fields: BTreeMap<String, Vec<String>>,
}

#[derive(Default, Clone, Copy)]
struct Score {
    right: usize,
    wrong: usize,
    all: usize,
}

impl Score {
    fn add(&mut self, got: &[String], right: &[String]) -> bool {
        let is_same = |(one, other): (&String, &String)| {
            one == other || one.parse::<f64>().is_ok_and(|own| other.parse() == Ok(own))
        };
        let is_right = got.len() == right.len() && got.iter().zip(right).all(is_same);
        *self = Self {
            right: self.right + usize::from(is_right),
            wrong: self.wrong + usize::from(!is_right && !got.is_empty()),
            all: self.all + 1,
        };
        is_right
    }

    fn share(self) -> f64 {
        self.right as f64 / self.all as f64
    }
}

/// `*` in the path stands for every item.
fn texts(value: &Value, path: &str) -> Vec<String> {
    let (step, rest) = path.split_once('/').unwrap_or((path, ""));
    match (step, value) {
        (_, Value::Null) => Vec::new(),
        ("", Value::String(text)) => vec![text.split_whitespace().collect::<Vec<_>>().join(" ")],
        ("", other) => vec![other.to_string()],
        ("*", list) => {
            list.as_array().into_iter().flatten().flat_map(|item| texts(item, rest)).collect()
        }
        (step, _) => texts(step.parse::<usize>().map_or(&value[step], |index| &value[index]), rest),
    }
}

fn labelled(set: &str, prefix: &str, fields: &[(&str, &str)]) -> Vec<Labelled> {
    let site =
        folder::load(&root().join("sites").join(prefix.split('/').next().unwrap())).unwrap().1;
    let label = |page: Page| {
        let target = site.target(page.url.parse().unwrap(), None).unwrap();
        let data = Value::from(
            target
                .read(&Response::ok(target.url.clone()), ReadOptions::default())
                .run(&page.bytes())
                .unwrap()
                .data,
        );
        let page = Page { url: target.url.to_string(), ..page };
        Labelled {
            page,
            fields: fields
                .iter()
                .map(|(name, path)| ((*name).to_owned(), texts(&data, path)))
                .collect(),
        }
    };
    let pages = corpus::pages(set, prefix);
    let step = pages.len().div_ceil(MAX_PAGES);
    pages.into_iter().step_by(step).map(label).collect()
}

fn sitely(arguments: &[&str], page: &Page) -> Output {
    command(&*crate::OPTIMISED)
        .args(arguments)
        .arg(&page.url)
        .arg("--file")
        .arg(&page.path)
        .output()
        .unwrap()
}

/// Returns each page's values, and the longest that learning from one page took.
fn ours(
    pattern: &str,
    names: &[&str],
    examples: &[&Labelled],
    pages: &[&Labelled],
) -> (Vec<Value>, Duration) {
    let (folder, mut slowest) = (TempDir::new().unwrap(), Duration::ZERO);
    let package = folder.path().to_str().unwrap().to_owned() + "/learned";
    for example in examples {
        let wants = names.iter().flat_map(|name| {
            example.fields[*name]
                .iter()
                .take(ITEMS_GIVEN)
                .map(move |value| format!("--want={name}={value}"))
        });
        let wants: Vec<_> = wants
            .chain([format!("--pattern={}", if pattern.is_empty() { "/:path*" } else { pattern })])
            .collect();
        let arguments: Vec<_> =
            ["learn", &package].into_iter().chain(wants.iter().map(String::as_str)).collect();
        let (learned, took) = timed(|| sitely(&arguments, &example.page));
        slowest = slowest.max(took);
        if !learned.status.success() {
            println!(
                "  {}: {:.300}",
                example.page.file,
                String::from_utf8_lossy(&learned.stderr).trim()
            );
        }
    }
    // The other pages are on other hosts too.
    let definition = format!("{package}/site.toml");
    _ = fs::read_to_string(&definition)
        .map(|text| fs::write(&definition, text.replace("[site]\n", "[site]\nplatform = true\n")));
    let read = |own: &&Labelled| {
        let answer = sitely(&["extract", "--site", &package, "--package", "learned"], &own.page);
        serde_json::from_slice::<Value>(&answer.stdout).unwrap_or_default()["data"]["page"].take()
    };
    (pages.iter().map(read).collect(), slowest)
}

fn theirs(examples: &[&Labelled], pages: &[&Labelled]) -> Vec<Value> {
    let describe = |own: &&Labelled| {
        let given = own.fields.iter().filter(|(_, values)| !values.is_empty());
        let wants: Value = given
            .map(|(name, values)| (name.clone(), json!(values[..values.len().min(ITEMS_GIVEN)])))
            .collect();
        json!({"url": own.page.url, "path": own.page.path, "wants": wants})
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    let task = json!({"examples": examples.iter().map(describe).collect::<Value>(), "pages": pages.iter().map(describe).collect::<Value>()});
    fs::write(&file, task.to_string()).unwrap();
    let mut python = command(python_program("xtask/pins/autoscraper.txt", "python").unwrap());
    serde_json::from_str(
        &output(python.arg("e2e/tests/soak/autoscraper_peer.py").stdin(File::open(&file).unwrap()))
            .unwrap(),
    )
    .unwrap()
}

/// Each page of a site is the example in turn, alone and then with the next. Returns the scores for one and for two.
fn score(
    read: impl Fn(&str, &[&str], &[&Labelled], &[&Labelled]) -> Vec<BTreeMap<String, Vec<String>>>,
    explains: bool,
) -> [Score; 2] {
    let mut scores = [Score::default(); 2];
    for (set, prefix, pattern, fields) in TASKS {
        let fields: Vec<_> =
            fields.split(' ').map(|field| field.split_once('=').unwrap()).collect();
        let (all, names) = (
            labelled(set, prefix, &fields),
            fields.iter().map(|(name, _)| *name).collect::<Vec<_>>(),
        );
        let before = scores;
        for (count, first) in
            (1..all.len().min(3)).flat_map(|count| (0..all.len()).map(move |first| (count, first)))
        {
            let in_turn: Vec<_> = all.iter().cycle().skip(first).take(all.len()).collect();
            let (examples, pages) = in_turn.split_at(count);
            for (page, got) in pages.iter().zip(read(pattern, &names, examples, pages)) {
                // Only what an example showed can be learned, and only what a page has can be right.
                let is_asked = |name: &&&str| {
                    examples.iter().any(|own| !own.fields[**name].is_empty())
                        && !page.fields[**name].is_empty()
                };
                for name in names.iter().filter(is_asked) {
                    if !scores[count - 1].add(&got[*name], &page.fields[*name]) && explains {
                        println!(
                            "{count} from {}, on {}: {name} is {:.70}, not {:.70}",
                            examples[0].page.file,
                            page.page.file,
                            got[*name].join("|"),
                            page.fields[*name].join("|")
                        );
                    }
                }
            }
        }
        let own = [0, 1].map(|index| {
            (scores[index].right - before[index].right, scores[index].all - before[index].all)
        });
        println!(
            "{prefix} has {} of {} from one, and {} of {} from two",
            own[0].0, own[0].1, own[1].0, own[1].1
        );
    }
    for (examples, Score { right, wrong, all }) in (1..).zip(scores) {
        println!(
            "from {examples}: {right} right and {wrong} wrong of {all}, which is {:.1}%",
            100.0 * scores[examples - 1].share()
        );
    }
    scores
}

pub fn from_one_example_and_from_two(_: Host) {
    // So that building it is not timed.
    std::sync::LazyLock::force(&crate::OPTIMISED);
    let slowest = std::cell::Cell::new(Duration::ZERO);
    let read = |pattern: &str, names: &[&str], examples: &[&Labelled], pages: &[&Labelled]| {
        let (results, took) = ours(pattern, names, examples, pages);
        slowest.update(|own| own.max(took));
        let values =
            |data: &Value, name: &str| texts(data, &name.replace("[].", "/*/").replace("[]", "/*"));
        results
            .iter()
            .map(|data| names.iter().map(|name| ((*name).to_owned(), values(data, name))).collect())
            .collect()
    };
    let [one, two] = score(read, true);
    println!("the slowest page took {:.1?}", slowest.get());
    assert!(one.share() >= 0.90 && two.share() >= 0.97 && slowest.get() < Duration::from_secs(2));
}

/// It gives lists of texts, so for a single value its first is taken.
pub fn autoscraper_on_the_same_tasks(_: Host) {
    let read = |_: &str, names: &[&str], examples: &[&Labelled], pages: &[&Labelled]| {
        let values = |data: &Value, name: &str| {
            let all = texts(&data[name], "*").into_iter();
            all.take(if name.contains("[]") { usize::MAX } else { 1 }).collect()
        };
        theirs(examples, pages)
            .iter()
            .map(|data| names.iter().map(|name| ((*name).to_owned(), values(data, name))).collect())
            .collect()
    };
    assert!(score(read, false).iter().all(|score| score.right > 0));
}
