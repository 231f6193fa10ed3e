"""`python content.py PAGES` prints the MB/s of trafilatura and resiliparse, on the pages that the benchmark wrote."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median
from time import perf_counter

import trafilatura
from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.encoding import detect_encoding
from resiliparse.parse.html import HTMLTree

TIMED_PASSES = 3


def read_pages(rest: bytes) -> list[bytes]:
    pages = []
    while rest:
        line, rest = rest.split(b"\n", 1)
        length = int(line.split()[0])
        pages.append(rest[:length])
        rest = rest[length:]
    return pages


def by_resiliparse(page: bytes) -> str:
    return extract_plain_text(HTMLTree.parse_from_bytes(page, detect_encoding(page)), main_content=True)


def measure(pages: list[bytes], read: Callable[[bytes], str | None]) -> float:
    seconds = []
    for _ in range(1 + TIMED_PASSES):
        started = perf_counter()
        texts = [read(page) for page in pages]
        seconds.append(perf_counter() - started)
        assert sum(map(bool, texts)) > 0.9 * len(pages)
    return sum(map(len, pages)) / 1e6 / median(seconds[1:])


PAGES = read_pages(Path(sys.argv[1]).read_bytes())
print(json.dumps({"trafilatura": measure(PAGES, trafilatura.extract), "resiliparse": measure(PAGES, by_resiliparse)}))
