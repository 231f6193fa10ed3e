"""Scrapy on the soak's job: the same URLs, fields, robots.txt and rate for each host."""

from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Any, ClassVar

from scrapy import Request, Spider
from scrapy.http import Response


class Products(Spider):
    name = "products"
    urls: str
    custom_settings: ClassVar = {
        "ROBOTSTXT_OBEY": True,
        "CONCURRENT_REQUESTS": 256,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 8,
        "DOWNLOAD_DELAY": 0.05,
        "RANDOMIZE_DOWNLOAD_DELAY": False,
        "COOKIES_ENABLED": False,
        "TELNETCONSOLE_ENABLED": False,
        "LOG_LEVEL": "ERROR",
    }

    async def start(self) -> AsyncIterator[Request]:
        for url in Path(self.urls).read_text().split():
            yield Request(url, dont_filter=True)

    def parse(self, response: Response, **kwargs: Any) -> Iterator[dict[str, Any]]:
        yield {
            "url": response.url,
            "name": response.css("h1::text").get(),
            "price": float(response.css(".price::text").get(default="")),
            "colour": response.css(".colour::text").get(),
            "tags": response.css(".tag::text").getall(),
        }
