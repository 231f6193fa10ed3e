//! `sitely learn`.

use serde_json::{Value, json};
use sitely_e2e::origin::Reply;

use crate::{Author, Output};

fn shop(name: &str, price: &str, tags: &[&str], more: &str) -> String {
    let tags: String = tags.iter().map(|tag| format!("<li><a href='/t/{tag}'>{tag}</a>")).collect();
    format!(
        "<title>{name} | Shop</title><nav><ul><li><a href=/t/oak>oak</a><li><a href=/sale>Sale</a></ul></nav>
         <main class=product><h1 class='css-1x2y3z title'>{name}</h1>{more}<p class=price>Now £{price}</p><ul class=tags>{tags}</ul></main>"
    )
}

impl Author {
    /// Learns the package in the folder `new`, from `html` as a saved page.
    fn learn(&self, url: &str, html: &str, more: &[&str]) -> Output {
        self.write("page.html", html);
        let more = more
            .iter()
            .flat_map(|own| if own.starts_with("--") { vec![*own] } else { vec!["--want", own] });
        self.run(
            &["learn", "new", url, "--file", "page.html"]
                .into_iter()
                .chain(more)
                .collect::<Vec<_>>(),
        )
    }

    /// What that package reads from another page.
    fn learned(&self, url: &str, html: &str) -> Value {
        self.write("page.html", html);
        let answer =
            self.run(&["extract", url, "--file", "page.html", "--site", "new"]).expect(0, &[]);
        serde_json::from_str::<Value>(&answer.out).unwrap()["data"]["page"].take()
    }
}

#[test]
fn a_live_page_becomes_a_package_that_passes_its_checks() {
    let author = Author::new();
    author.origin.serve("https://shop.test/p/17", Reply::redirect("https://www.shop.test/p/17"));
    author.origin.serve(
        "https://www.shop.test/p/17",
        Reply::html(shop("Oak desk", "310.00", &["oak", "office"], "")),
    );
    let wants = ["name=Oak desk", "price=310", "tags[]=oak", "tags[]=office"]
        .map(|want| format!("--want={want}"));
    author
        .run(
            &[&["learn", "new", "shop.test/p/17"][..], &wants.each_ref().map(String::as_str)]
                .concat(),
        )
        .expect(0, &["Oak desk"]);
    author.run(&["test", "new"]).expect(0, &[]);
    let definition = author.read("new/site.toml");
    assert!(
        definition.contains(r#"url = "/p/:id""#)
            && !definition.contains("nth-")
            && !definition.contains("css-1x"),
        "{definition}"
    );
    assert_eq!(
        author.learned(
            "www.shop.test/p/9",
            &shop("Lamp", "1,024.50", &["brass", "light", "new"], "<p>Sold 310 times</p>")
        ),
        json!({"name": "Lamp", "price": 1024.5, "tags": ["brass", "light", "new"]})
    );
    author.write("wall.html", "<h1>Log in</h1>");
    author
        .run(&["extract", "www.shop.test/p/9", "--file", "wall.html", "--site", "new"])
        .expect(1, &["unexpected_page"]);
}

#[test]
fn data_for_machines_comes_first_and_the_markup_backs_it_up() {
    let author = Author::new();
    let data = r#"<script type="application/ld+json">{"@type": "Product", "name": "Desk &amp; chair", "offers": {"price": "310", "priceCurrency": "GBP"}}</script>"#;
    author
        .learn(
            "shop.test/p/1",
            &shop("Desk &amp; chair", "310", &[], data),
            &["name=Desk & chair", "price=£310"],
        )
        .expect(0, &[]);
    let other = data.replace("Desk &amp; chair", "Declared").replace("310", "5");
    let price = |amount: f64| json!({"amount": amount, "currency": "GBP"});
    assert_eq!(
        author.learned("shop.test/p/2", &shop("Shown", "7", &[], &other)),
        json!({"name": "Declared", "price": price(5.0)})
    );
    assert_eq!(
        author.learned("shop.test/p/2", &shop("Shown", "7", &[], "")),
        json!({"name": "Shown", "price": price(7.0)})
    );
}

#[test]
fn types_parts_labels_and_state_are_inferred() {
    let author = Author::new();
    let page = |rows: &str, by: &str, day: &str, votes: &str, stock: u32| {
        format!(
            "<h1>1984</h1><p class=byline>By {by} on {day} March 2024</p><table>{rows}</table><span class=stats>4.5 stars from {votes} votes</span>
             <img class=cover src=/c/{stock}.jpg><script>window.__STATE__ = {{item: {{stock: {stock}}}}}</script>"
        )
    };
    let [weight, isbn] = ["<tr><th>Weight<td>2 kg", "<tr><th>ISBN<td>0140000011"];
    let wants = [
        "title=1984",
        "writer.name=Writer A",
        "day=5 March 2024",
        "votes=1204",
        "isbn=0140000011",
        "cover=https://b.test/c/37.jpg",
        "stock=37",
    ];
    author
        .learn("b.test/b/1", &page(&[weight, isbn].concat(), "Writer A", "5", "1,204", 37), &wants)
        .expect(0, &[]);
    assert_eq!(
        author
            .learned("b.test/b/2", &page(&[isbn, weight].concat(), "The other one", "21", "1", 2)),
        json!({"title": "1984", "writer": {"name": "The other one"}, "day": "2024-03-21", "votes": 1, "isbn": "0140000011", "cover": "https://b.test/c/2.jpg", "stock": 2})
    );
}

#[test]
fn two_items_give_a_list_of_objects_from_markup_or_json() {
    let wants = ["rows[].title=Alpha", "rows[].points=12", "rows[].title=Beta", "rows[].points=3"];
    let rows = [("Alpha", 12), ("Beta", 3), ("Gamma", 40)];
    let markup = rows
        .map(|(title, points)| {
            format!("<tr class=story><td><a class=title>{title}</a><tr><td><b>{points} points</b>")
        })
        .concat();
    let expected = json!(rows.map(|(title, points)| json!({"title": title, "points": points})));
    let api = json!({"hits": rows.map(|(title, points)| json!({"story": {"name": title}, "score": points}))}).to_string();
    for body in [format!("<table>{markup}<tr><td><a class=title>More</a></table>"), api] {
        let author = Author::new();
        author.learn("news.test/page/1", &body, &wants).expect(0, &[]);
        assert_eq!(author.learned("news.test/page/2", &body)["rows"], expected);
    }
}

#[test]
fn a_second_page_keeps_only_what_fits_both() {
    let author = Author::new();
    let page = |name: &str, maker: &str, seller: &str| {
        shop(
            name,
            "1",
            &[],
            &format!("<meta itemprop=brand content={seller}><i class=made>{maker}</i>"),
        )
    };
    author
        .learn(
            "shop.test/desks/oak-desk-2",
            &page("Desk", "Acme", "Acme"),
            &["name=Desk", "brand=Acme"],
        )
        .expect(0, &[]);
    author.edit("new/site.toml", "[site]", "# My own note\n[site]");
    let before = author.read("new/site.toml");
    author
        .learn("shop.test/lamps/lamp", &page("Lamp", "Lumo", "Acme"), &["brand=Nobody"])
        .expect(1, &["Nobody", "nearest"]);
    assert_eq!(author.read("new/site.toml"), before);
    author
        .learn("shop.test/lamps/lamp", &page("Lamp", "Lumo", "Acme"), &["brand=Lumo"])
        .expect(0, &[]);
    assert_eq!(
        author.learned("shop.test/rugs/rug", &page("Rug", "Weft", "Acme")),
        json!({"name": "Rug", "brand": "Weft"})
    );
    assert!(author.read("new/site.toml").contains("# My own note"));
    assert_eq!(std::fs::read_dir(author.folder.join("new/fixtures/page")).unwrap().count(), 6);
    // With no values, it mends what the new page does not give.
    author
        .learn("shop.test/mats/mat", &page("Mat", "Coir", "Acme").replace("class=product", ""), &[])
        .expect(0, &["Coir"]);
    author.run(&["test", "new"]).expect(0, &[]);
}

#[test]
fn without_values_it_takes_what_the_page_offers() {
    let cards: String = (1..5).map(|n| format!("<li class=card><h3><a href=/p/{n}>Thing number {n}</a></h3><span class=price>£{n}.50</span>")).collect();
    let html = format!(
        r#"<script type="application/ld+json">{{"@type": "Product", "name": "Desk"}}</script><ul>{cards}</ul>
           <table id=sizes><tr><th>Size<th>Top width<tr><td>S<td>80<tr><td>L<td>120</table>"#
    );
    let author = Author::new();
    author.learn("shop.test/p/0", &html, &[]).expect(0, &[]);
    author.run(&["test", "new"]).expect(0, &[]);
    let data = author.learned("shop.test/p/7", &html);
    assert_eq!(
        (&data["@type"], &data["table"][1]),
        (&json!("Product"), &json!({"size": "L", "topWidth": "120"}))
    );
    assert_eq!(
        data["items"][3],
        json!({"title": "Thing number 4", "url": "https://shop.test/p/4", "price": {"amount": 4.5, "currency": "GBP"}})
    );
}

#[test]
fn what_cannot_be_learned_is_explained_and_nothing_is_written() {
    let (author, page) = (Author::new(), shop("Oak desk", "310", &["oak"], ""));
    let shell = "<div id=root></div><script src=/app.js></script>";
    for (html, more, code, mentions) in [
        (&*page, &["name=Oak dusk"][..], 1, r#"the nearest text is "Oak desk""#),
        (&page, &["tags[]=oak", "tags[]=elm"], 1, r#""elm" is not in the page"#),
        (shell, &["name=Oak desk"], 1, "JavaScript"),
        (shell, &[], 1, "JavaScript"),
        (&page, &["my name=Oak desk"], 2, "is not a name"),
        (&page, &["tag=oak", "tag=elm"], 2, "[]"),
        (&page, &["name=Oak desk", "--pattern=/q/:id"], 2, "'/p/:id'"),
    ] {
        author.learn("shop.test/p/1", html, more).expect(code, &[mentions]);
        assert!(!author.folder.join("new").exists());
    }
    author.origin.serve("https://shop.test/robots.txt", Reply::html("User-agent: *\nDisallow: /"));
    author.run(&["learn", "new", "shop.test/p/1"]).expect(1, &["robots.txt"]);
}
