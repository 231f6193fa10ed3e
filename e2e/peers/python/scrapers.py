"""The selectolax counterparts of the packages that read mostly markup."""

import json
import re
from collections.abc import Callable

from values import Data, Node, attr, collapse, find, json_ld, lines, link, match, number, text, texts

NOT_SUMMARY = (
    "sup.reference, .noprint, .mw-ref, .noexcerpt, #coordinates, .geo-inline-hidden, .mwe-math-mathml-a11y, style"
)
NOT_VALUE = "sup.reference, .noprint, style, [style*='display:none'], [style*='display: none']"
CLOSED = re.compile(r" \[(?:closed|duplicate|on hold|fechada|duplicada|pendente)\]$")
RATINGS = ["One", "Two", "Three", "Four", "Five"]


def canonical(page: Node, url: str) -> str:
    return link(attr(page, 'link[rel="canonical"]', "href"), url) or url


def arxiv(page: Node, url: str) -> Data:
    def citation(name: str) -> str | None:
        return attr(page, f'meta[name="citation_{name}"]', "content")

    paper = match(citation("arxiv_id"), r"[^v]+")
    history = text(page, ".submission-history")
    subjects = (text(page, "td.subjects") or "").split("; ")
    return {
        "paper": {
            "id": paper,
            "url": f"https://arxiv.org/abs/{paper}",
            "title": text(page, "h1.title", ".descriptor"),
            "latestVersion": number(match(history, r".*\[v(\d+)\]")),
            "comments": text(page, "td.comments"),
            "journalReference": text(page, "td.jref"),
            "html": link(attr(page, "#latexml-download-link", "href"), url),
            "license": link(attr(page, ".abs-license a", "href"), url),
            "version": number(match(attr(page, 'meta[property="og:url"]', "content"), r"v(\d+)$")),
            "authors": texts(page, '#abs .authors a:not([href^="javascript:"])'),
            "abstract": collapse(citation("abstract")),
            "subjects": subjects,
            "categories": [match(subject, r"\(([^()]+)\)$") for subject in subjects],
            "submittedAt": match(history, r"\[v1\] (\w+, \d+ \w+ \d{4} [\d:]+ \w+)"),
            "revisedAt": match(history, r"\[v1\].*\[v\d+\] (\w+, \d+ \w+ \d{4} [\d:]+ \w+)"),
            "doi": citation("doi"),
            "arxivDoi": match(text(page, ".arxivdoi a"), r"10\.48550/\S+"),
            "pdf": link(attr(page, "a.download-pdf", "href"), url),
        }
    }


def hackernews(page: Node, url: str) -> Data:
    def byline(row: Node) -> Data:
        return {"author": text(row, ".hnuser"), "time": match(attr(row, ".age", "title"), r"\S+")}

    def story(heading: Node, details: Node) -> Data:
        title = find(heading, ".titleline > a")
        label = next(
            (own for own in texts(details, '.subline > a[href^="item?"]') if "comment" in own or own == "discuss"), None
        )
        return {
            "title": text(title),
            "url": link(attr(title, "", "href"), url),
            "points": number(text(details, ".score")),
            "commentCount": 0 if label == "discuss" else number(label),
            **byline(details),
        }

    item = find(page, ".fatitem")
    if item is None:
        rows = zip(page.css("tr.athing"), page.css("tr.athing + tr"))
        return {
            "stories": [
                {"id": number(row.id), "rank": number(text(row, ".rank")), **story(row, details)}
                for row, details in rows
            ]
        }
    return {
        "item": {
            "id": number(attr(item, "tr.athing", "id")),
            "text": lines(item, ".toptext, .commtext", ".reply"),
            **story(item, item),
        },
        "comments": [
            {
                "id": number(row.id),
                "depth": number(attr(row, "td.ind", "indent")),
                "text": lines(row, ".commtext", ".reply"),
                **byline(row),
            }
            for row in page.css("tr.comtr")
        ],
    }


def mdn(page: Node, url: str) -> Data:
    content = find(page, "main#content")
    sections = [
        {
            "title": text(heading),
            "level": number(heading.tag),
            "anchor": section.attrs["aria-labelledby"],
            "text": lines(section, "", "h2.heading, h3.heading, .example-header"),
        }
        for section in page.css("section.content-section[aria-labelledby]")
        if (heading := find(section, "h2, h3")) is not None
    ]
    level = match(attr(content, ".baseline-indicator", "class"), r"\b(?:high|low|not)\b")
    return {
        "document": {
            "title": text(content, "h1"),
            "url": canonical(page, url),
            "language": page.attrs.get("lang"),
            "lastModified": attr(content, ".article-footer time", "datetime"),
            "summary": text(content, ".layout__header > .content-section > p"),
            "breadcrumbs": [
                {"title": text(own), "url": link(own.attrs["href"], url)}
                for own in page.css('[typeof="BreadcrumbList"] a[property="item"]')
            ],
            "baseline": {"high": "widely", "low": "newly", "not": "limited"}.get(level or ""),
            "deprecated": find(content, ".layout__header .notecard.deprecated") is not None,
            "experimental": find(content, ".layout__header .notecard.experimental") is not None,
            "sections": sections,
            "sourceUrl": attr(content, '.article-footer a[href*="/blob/"]', "href"),
            "locales": [
                own["locale"] for own in json.loads(attr(page, "mdn-language-switcher", "translations") or "[]")
            ],
        }
    }


def stackexchange(page: Node, url: str) -> Data:
    def post(root: Node) -> Data:
        body = find(root, ".js-post-body", ".js-post-notice")
        user = find(root, '.post-signature:not(:has(a[href$="/revisions"], .community-wiki)) .user-details')
        name = text(user, '[itemprop="name"]') or text(user, "a") or text(user)
        return {
            "body": lines(body),
            "bodyHtml": None if body is None else body.inner_html,
            "score": number(attr(root, ".js-vote-count", "data-value") or root.attrs.get("data-score")),
            "communityWiki": find(root, ".community-wiki") is not None,
            "editedAt": attr(root, '.user-action-time a[href$="/revisions"] [title]', "title"),
            "author": name and {"name": name, "url": link(attr(user, 'a[href*="/users/"]', "href"), url)},
        }

    question, heading = page.css_first("#question"), text(page, "#question-header h1") or ""
    views = (match(own.attrs["title"], r"^\D+(\d[\d.,]*)") for own in page.css("#question-header + div > [title]"))
    return {
        "question": {
            "id": number(question.attrs["data-questionid"]),
            "url": canonical(page, url),
            "title": CLOSED.sub("", heading),
            "tags": texts(question, ".post-taglist a.post-tag"),
            "askedAt": attr(page, 'time[itemprop="dateCreated"]', "datetime"),
            "activeAt": attr(page, 'a[href$="?lastactivity"]', "title"),
            "views": number(next(filter(None, views), "").replace(".", "")),
            "answerCount": number(attr(page, "#answers-header [data-answercount]", "data-answercount")),
            "closed": bool(CLOSED.search(heading)),
            "duplicateOf": [
                link(own.attrs["href"], url) for own in question.css('.js-post-notice a[dir][href*="/questions/"]')
            ],
            **post(question),
        },
        "answers": [
            {
                "id": number(answer.attrs["data-answerid"]),
                "accepted": "accepted-answer" in answer.attrs["class"],
                "answeredAt": attr(answer, 'time[itemprop="dateCreated"]', "datetime")
                or attr(answer, ".user-action-time > .relativetime", "title"),
                **post(answer),
            }
            for answer in page.css(".answer[data-answerid]")
        ],
    }


def toscrape(page: Node, url: str) -> Data:
    def offer(product: Node) -> Data:
        stars = (attr(product, ".star-rating", "class") or "").split()[-1]
        return {"price": number(text(product, ".price_color")), "currency": "GBP", "rating": RATINGS.index(stars) + 1}

    def quote(own: Node) -> Data:
        author_url = link(attr(own, 'a[href*="/author/"]', "href"), url)
        return {
            "text": (text(own, ".text") or "").strip("“”"),
            "author": text(own, ".author"),
            "authorUrl": author_url,
            "tags": texts(own, "a.tag"),
        }

    def listed(own: Node) -> Data:
        title, image = own.css_first("h3 a").attrs, link(attr(own, "img", "src"), url)
        return {
            "title": title["title"],
            "url": link(title["href"], url),
            "image": image,
            "inStock": find(own, ".instock") is not None,
            **offer(own),
        }

    if "//quotes." in url:
        return {"quotes": [quote(own) for own in page.css(".quote")]}
    main = find(page, ".product_main")
    if main is None:
        return {"books": [listed(own) for own in page.css("article.product_pod")]}
    facts = {text(row, "th"): text(row, "td") for row in page.css("article tr")}
    return {
        "book": {
            "title": text(main, "h1"),
            "upc": facts["UPC"],
            "category": text(page, ".breadcrumb > li:nth-child(3) > a"),
            "description": (text(page, "#product_description + p") or "").removesuffix(" ...more"),
            "image": link(attr(page, "#product_gallery img", "src"), url),
            "stock": number(text(main, ".availability")) or 0,
            "reviewCount": number(facts["Number of reviews"]),
            **offer(main),
        }
    }


def wikipedia(page: Node, url: str) -> Data:
    def infobox(box: Node) -> Data:
        pairs = (cells for row in box.css("tr") if len(cells := list(row.iter())) == 2 and cells[1].tag == "td")
        pairs = (cells for cells in pairs if cells[0].tag == "th" or find(cells[0], "div, figure, p, ul") is None)
        rows = [
            {
                "label": (collapse(lines(label, "", "sup.reference, style")) or "").strip("•:： "),
                "value": lines(value, "", NOT_VALUE),
            }
            for label, value in pairs
        ]
        return {
            "title": lines(box, "caption, .infobox-above, th[colspan]", "sup.reference"),
            "rows": [row for row in rows if row["label"] and row["value"]],
        }

    content = page.css_first("#mw-content-text")
    leads = (
        text(own, "", NOT_SUMMARY)
        for own in content.css("#mw-content-text > div > p, #mw-content-text > div > section:first-of-type > p")
    )
    config = next((own for script in page.css("head script") if "wgArticleId" in (own := script.text())), None)
    box = find(content, ".infobox, .infobox_v2, .infobox_v3, .sinottico")
    return {
        "article": {
            "title": text(page, "h1#firstHeading", ".mw-editsection, style"),
            "url": canonical(page, url),
            "language": page.attrs.get("lang"),
            "summary": next(filter(None, leads), None),
            "image": attr(page, 'meta[property="og:image"]', "content"),
            "infobox": None if box is None else infobox(box),
            "sections": [
                {
                    "title": text(own, "", ".mw-editsection, sup.reference, style"),
                    "level": number(own.tag if own.tag != "span" else own.parent.tag),
                    "anchor": own.id,
                }
                for own in content.css(".mw-heading > :is(h2, h3, h4, h5, h6), .mw-headline")
            ],
            "categories": texts(page, "#mw-normal-catlinks li"),
            "pageId": number(match(config, r'"wgArticleId":\s*(\d+)')),
            "revisionId": number(match(config, r'"wgRevisionId":\s*(\d+)')),
            "lastModified": json_ld(page, "Article").get("dateModified"),
        }
    }


SCRAPERS: dict[str, Callable[[Node, str], Data]] = {
    own.__name__: own for own in [arxiv, hackernews, mdn, stackexchange, toscrape, wikipedia]
}
