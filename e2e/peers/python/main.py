"""`python main.py ORDER < PAGES` times a peer as `measure.ts` does."""

import json
import sys
from collections.abc import Callable
from time import perf_counter

import trafilatura
from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.encoding import detect_encoding
from resiliparse.parse.html import HTMLTree
from scrapers import SCRAPERS
from selectolax.lexbor import LexborHTMLParser

# Each takes a page's bytes, its URL and its package.
PEERS: dict[str, Callable[[bytes, str, str], object]] = {
    "trafilatura": lambda page, _url, _package: trafilatura.extract(page),
    "resiliparse": lambda page, _url, _package: extract_plain_text(
        HTMLTree.parse_from_bytes(page, detect_encoding(page)), main_content=True
    ),
    "selectolax": lambda page, url, package: SCRAPERS[package](LexborHTMLParser(page).root, url),
}

name, passes, rounds = sys.argv[1].split("/")
pages: list[tuple[bytes, str, str]] = []
while line := sys.stdin.buffer.readline():
    length, url, package = line.decode().rstrip("\n").split(" ")
    pages.append((sys.stdin.buffer.read(int(length)), url, package))

seconds: list[float] = []
for _ in range(int(passes)):
    started = perf_counter()
    for _ in range(int(rounds)):
        outputs = [json.dumps(PEERS[name](*page), ensure_ascii=False) for page in pages]
    seconds.append(perf_counter() - started)
print(json.dumps({"seconds": seconds, "outputs": outputs}))
