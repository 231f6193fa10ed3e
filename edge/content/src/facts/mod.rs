//! What is known about a page: what its markup declares, and failing that what it shows.

mod authors;
mod date;
mod entities;
mod name;
mod page;
mod price;
mod product;
mod provenance;
mod sku;

use sitely_api::{Content, ContentFormat, PageType, Provenance};
use sitely_prose::one_line;

pub(crate) use self::page::Page;
use self::provenance::{credit, declared};
use crate::request::Request;

pub(crate) fn gather(page: &Page<'_>, request: &Request<'_>) -> Content {
    let (mut content, record) = (Content::default(), &page.declaration.record);
    let page_type = page.page_type(request);
    // A shop's dates are of its reviews, and a listing's of its entries.
    let is_written = !matches!(page_type, Some((PageType::Product | PageType::Collection, _)));
    let canonical =
        record.sitely.sources.contains_key("canonical").then(|| record.canonical.to_string());
    let authors =
        authors::of(page, request).filter(|(_, how)| is_written || *how == Provenance::Declared);
    let date =
        date::of(page, request).filter(|(_, how)| is_written || *how == Provenance::Declared);

    content.title = credit(&mut content, "title", page.title(request));
    content.description =
        credit(&mut content, "description", declared(record.description.as_deref().map(one_line)));
    content.authors = credit(&mut content, "authors", authors);
    content.published_at = credit(&mut content, "publishedAt", date);
    content.language = credit(&mut content, "language", declared(record.language.clone()));
    content.canonical = credit(&mut content, "canonical", declared(canonical));
    content.page_type = credit(&mut content, "pageType", page_type);
    if request.wants(ContentFormat::Entities) {
        let mut entities = entities::declared(page, content.page_type);
        product::complete(page, request, &mut entities, &mut content);
        content.entities = Some(entities);
    }
    content
}
