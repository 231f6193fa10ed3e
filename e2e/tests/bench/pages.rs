//! The pages that are timed.

use std::collections::BTreeMap;

use sitely_e2e::corpus;
use sitely_site::{ReadOptions, Registry, Response, parse_url};

pub struct Page {
    pub url: String,
    /// The id of the package that reads it, or `-`.
    pub package: String,
    pub bytes: Vec<u8>,
}

fn load(page: &corpus::Page, package: &str) -> Page {
    Page { url: page.url.replace(' ', "%20"), package: package.to_owned(), bytes: page.bytes() }
}

pub fn cards() -> Vec<Page> {
    corpus::pages("cards", "").iter().map(|page| load(page, "-")).collect()
}

pub fn articles() -> Vec<Page> {
    corpus::articles().iter().map(|page| load(page, "-")).collect()
}

/// Of every package that reads HTML. The `old-` pages have markup that a package may refuse.
pub fn by_package() -> BTreeMap<String, Vec<Page>> {
    let (built_in, mut all) =
        (Registry::new(sitely_bundled::packages()).unwrap(), BTreeMap::<_, Vec<_>>::new());
    for page in [("sites", ""), ("more", ""), ("recipes", "bbcgoodfood")]
        .into_iter()
        .flat_map(|(set, prefix)| corpus::pages(set, prefix))
    {
        let id = page.file.split(['/', '.']).next().unwrap();
        if built_in.by_id(id).is_some() && !page.file.contains("/old-") {
            all.entry(id.to_owned()).or_default().push(load(&page, id));
        }
    }
    all
}

pub fn megabytes(pages: &[Page]) -> f64 {
    pages.iter().map(|page| page.bytes.len()).sum::<usize>() as f64 / 1e6
}

/// How much of a package's pages is read before the fields are settled, in MB, and how many are replayed through the tree.
pub fn effort(pages: &[Page]) -> (f64, usize) {
    let registry = Registry::new(sitely_bundled::packages()).unwrap();
    let (mut read, mut replayed) = (0, 0);
    for page in pages {
        let target = registry
            .by_id(&page.package)
            .unwrap()
            .site()
            .unwrap()
            .target(parse_url(&page.url).unwrap(), None)
            .unwrap();
        let chunks = page.bytes.chunks(16 << 10).inspect(|chunk| read += chunk.len());
        let reading = target.read(&Response::ok(target.url.clone()), ReadOptions::default());
        replayed += usize::from(
            reading.run_with(chunks, |_| Err(String::new())).unwrap().report.replayed.is_some(),
        );
    }
    (read as f64 / 1e6, replayed)
}
