"""AutoScraper on one learning task, which comes as JSON on standard input. It prints each page's values."""

import gzip
import json
import sys

from autoscraper import AutoScraper


def html(path: str) -> str:
    with gzip.open(path, "rt", errors="replace") as file:
        return file.read()


task = json.load(sys.stdin)
scraper = AutoScraper()
for example in task["examples"]:
    scraper.build(url=example["url"], html=html(example["path"]), wanted_dict=example["wants"], update=True)
results = [scraper.get_result_similar(url=page["url"], html=html(page["path"]), group_by_alias=True) for page in task["pages"]]
json.dump(results, sys.stdout)
