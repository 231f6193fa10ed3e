"""Does what firecrawl_client.mjs does, with the official Python client."""

import os
import time
from urllib.parse import urlsplit

from firecrawl import Firecrawl
from firecrawl.v2.types import ScrapeOptions
from firecrawl.v2.utils.error_handler import BadRequestError

firecrawl = Firecrawl(api_url=os.environ["SITELY_URL"], api_key=os.environ["SITELY_KEY"])
SITE = "https://py.firecrawl.test/"


def titles(job):
    return sorted(page.metadata.title for page in job.data)


page = firecrawl.scrape(SITE, formats=["markdown", "links"])
print(page.markdown.split("\n")[0], len(page.links), page.metadata.status_code)
print(*(urlsplit(link.url).path for link in firecrawl.map(SITE, search="one").links))

started = firecrawl.start_crawl(SITE, limit=10, exclude_paths=["^/two"], scrape_options=ScrapeOptions(formats=["html"]))
crawl = firecrawl.crawl(SITE, limit=10, exclude_paths=["^/two"], poll_interval=1)
while firecrawl.get_crawl_status(started.id).status == "scraping":
    time.sleep(0.5)
print(crawl.status, *titles(crawl), *(error.code for error in firecrawl.get_crawl_errors(started.id).errors))

batch = firecrawl.batch_scrape([f"{SITE}one", f"{SITE}two"], formats=["markdown"], poll_interval=1)
print(batch.status, *titles(batch))

long = firecrawl.start_batch_scrape([f"{SITE}n/{number}" for number in range(100)])
endless = firecrawl.start_crawl(f"{SITE}n/")
answers = [
    len(firecrawl.get_active_crawls().crawls),
    firecrawl.cancel_batch_scrape(long.id),
    firecrawl.cancel_crawl(endless.id),
    firecrawl.get_crawl_status(endless.id).status,
    firecrawl.cancel_crawl(started.id),
]
print(*(str(answer).lower() for answer in answers))
try:
    firecrawl.scrape(SITE, formats=["screenshot"])
except BadRequestError as error:
    print(error.status_code)
