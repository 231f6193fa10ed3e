//! The code that a shop gives its product.

use super::page::{Page, names};

/// How the label of such a code starts or ends, in the languages of most shops.
#[rustfmt::skip]
const LABELS: [&str; 44] = [
    "sku", "item number", "item no", "item #", "item code", "item id", "product code", "product number", "product id", "product no",
    "article number", "article no", "art no", "style number", "style #", "stock code", "catalog number", "ref", "reference", "code",
    "artikelnummer", "artikel nr", "art nr", "artikelnr", "bestellnummer", "bestell nr", "référence", "réf", "code produit", "referencia",
    "referência", "código", "cod", "codice", "kod", "kód", "kods", "kood", "šifra", "артикул", "код", "код товара", "商品编号", "상품번호",
];
/// The same for the element that holds one, without hyphens.
#[rustfmt::skip]
const MARKS: [&str; 12] = [
    "sku", "productcode", "productid", "productnumber", "productref", "itemnumber", "itemcode", "articlenumber", "articlenr", "articleno",
    "artikelnummer", "artnr",
];

/// In markup for machines that the base schema does not read.
pub(super) fn declared(page: &Page<'_>) -> Option<String> {
    let nodes = page.markup.nodes(page.markup.indices());
    let mut items = nodes
        .filter(|node| {
            node.attribute("itemprop").is_some_and(|own| matches!(&*own, "sku" | "productID"))
        })
        .filter_map(|node| {
            let text = node.attribute("content").unwrap_or_else(|| {
                node.descendants().take(8).map(|own| own.text()).collect::<String>().into()
            });
            code(text.rsplit(':').next()?)
        });
    let only = items.next().filter(|first| items.all(|other| other == *first));
    only.or_else(|| {
        code(page.meta(&["product:retailer_item_id", "product:retailer_part_no", "product:sku"])?)
    })
}

pub(super) fn shown(page: &Page<'_>) -> Option<String> {
    let (head, segments) = (page.head(), &page.layout.segments);
    let rows = (head..segments.len().min(head + 200)).chain((head.saturating_sub(15)..head).rev());
    let rows = rows.filter(|row| segments[*row].length() <= 20);
    // A long number that the page shows and its address has too is the item's, whatever its label.
    let path = page.declaration.record.final_url().path();
    let in_path: Vec<_> =
        path.split(|c: char| !c.is_ascii_digit()).filter(|number| number.len() >= 6).collect();
    let in_both = rows
        .clone()
        .filter(|row| !in_path.is_empty() && segments[*row].text.numbers > 0)
        .find_map(|row| {
            page.text(&segments[row])
                .split([' ', ':', '#'])
                .find(|word| in_path.contains(word))
                .map(str::to_owned)
        });
    let mut found = rows.filter_map(|row| {
        let text = page.text(&segments[row]);
        let in_next = || code(&page.text(segments.get(row + 1).filter(|_| is_label(&text))?));
        let is_marked = |element: &_| {
            let own = names(*element).replace(['-', '_'], "");
            MARKS.iter().any(|mark| own.contains(mark))
        };
        let marked = || {
            page.elements_of(&segments[row])
                .filter(is_marked)
                .find_map(|element| code(page.view.text(element, 100).rsplit([':', ' ']).next()?))
        };
        labelled(&text).or_else(in_next).or_else(marked)
    });
    in_both.or_else(|| found.next())
}

/// The code after a label.
fn labelled(text: &str) -> Option<String> {
    let words: Vec<_> = text.split([' ', ':', '：']).filter(|word| !word.is_empty()).collect();
    (1..words.len()).find_map(|at| {
        let is_after_label = (1..=at.min(3)).any(|length| {
            is_label(&words[at - length..at].join(" ")) && (at - length <= 1 || text.contains(':'))
        });
        code(words[at]).filter(|_| is_after_label)
    })
}

fn is_label(text: &str) -> bool {
    let text = text.to_lowercase().replace(['.', '-', ':'], " ");
    let words: Vec<_> = text.split_whitespace().collect();
    let is_other = ["promo", "coupon", "discount", "zip", "postal", "bar", "use", "with", "ean"]
        .iter()
        .any(|word| words.contains(word));
    let is_label = |words: &[&str]| LABELS.contains(&words.join(" ").as_str());
    !is_other
        && words.len() <= 3
        && (1..=words.len())
            .any(|length| is_label(&words[..length]) || is_label(&words[words.len() - length..]))
        || words.len() == 1 && ["kood", "kod", "koodi"].iter().any(|end| words[0].ends_with(end))
}

fn code(text: &str) -> Option<String> {
    let text = text.trim().trim_start_matches('#').trim_end_matches([',', ';', '.']);
    let is_code = (3..=40).contains(&text.len())
        && text.contains(|c: char| c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c));
    let is_price = text.parse::<f64>().is_ok() && text.rfind('.') == text.len().checked_sub(3);
    (is_code && !is_price).then(|| text.to_owned())
}
