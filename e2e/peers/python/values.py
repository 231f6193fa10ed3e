"""Turns selectolax's nodes into values. What is missing is None."""

import json
import re
from typing import Any
from urllib.parse import urljoin

from selectolax.lexbor import LexborNode as Node

BLOCKS = frozenset(
    [
        "p",
        "div",
        "br",
        "hr",
        "li",
        "ul",
        "ol",
        "dl",
        "dd",
        "dt",
        "h1",
        "h2",
        "h3",
        "h4",
        "h5",
        "h6",
        "pre",
        "blockquote",
        "table",
        "caption",
        "tr",
        "section",
        "figure",
        "figcaption",
        "details",
        "summary",
    ]
)
NUMBER = re.compile(r"-?\d[\d,]*(?:\.\d+)?")

Data = dict[str, Any]


def collapse(value: str | None) -> str | None:
    return " ".join(value.split()) or None if value else None


def find(within: Node | None, selector: str, drop: str = "") -> Node | None:
    """The first match, less some descendants. They are removed in place, since a clone costs more."""
    node = within.css_first(selector) if within is not None and selector else within
    if node is not None and drop:
        for unwanted in reversed(node.css(drop)):
            unwanted.decompose(recursive=False)
    return node


def text(within: Node | None, selector: str = "", drop: str = "") -> str | None:
    node = find(within, selector, drop)
    return None if node is None else collapse(node.text())


def texts(within: Node, selector: str) -> list[str]:
    return [own for node in within.css(selector) if (own := collapse(node.text()))]


def attr(within: Node | None, selector: str, name: str) -> str | None:
    node = find(within, selector)
    return None if node is None else node.attrs.get(name)


def lines(within: Node | None, selector: str = "", drop: str = "") -> str | None:
    """The text with a line per block. selectolax's own runs the blocks together."""
    node = find(within, selector, drop)
    if node is None:
        return None
    parts = ["\0" if own.tag in BLOCKS else own.text_content or "" for own in node.traverse(include_text=True)]
    return "\n".join(line for own in "".join(parts).split("\0") if (line := collapse(own))) or None


def match(value: str | None, pattern: str) -> str | None:
    """The first group, or else the whole match."""
    found = re.search(pattern, value or "")
    return found and found[found.lastindex or 0]


def number(value: str | None) -> float | None:
    found = NUMBER.search(value or "")
    return found and float(found[0].replace(",", ""))


def link(href: str | None, base: str) -> str | None:
    return href if not href or href.startswith("http") else urljoin(base, href)


def json_ld(page: Node, kind: str) -> Data:
    blocks = (
        json.loads(own) for script in page.css('script[type="application/ld+json"]') if kind in (own := script.text())
    )
    return next((node for block in blocks for node in block.get("@graph", [block]) if node.get("@type") == kind), {})
