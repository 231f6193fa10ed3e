"""`python mcp_client.py SITELY` does what mcp_client.mjs does, with the official Python client."""

import asyncio
import os
import sys

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

URL = "https://en.wikipedia.org/wiki/Lighthouse"


def over_http():
    http = httpx2.AsyncClient(headers={"authorization": f"Bearer {os.environ['SITELY_KEY']}"}, trust_env=False, timeout=60)
    return streamable_http_client(f"{os.environ['SITELY_URL']}/mcp", http_client=http)


def over_stdio():
    return stdio_client(StdioServerParameters(command=sys.argv[1], args=["mcp"], env=dict(os.environ)))


async def main():
    for transport in (over_http, over_stdio):
        for mode in ("auto", "legacy"):
            async with Client(transport(), mode=mode) as client:
                sites = (await client.call_tool("list_sites", {})).structured_content["sites"]
                print(
                    client.protocol_version,
                    len((await client.list_tools()).tools),
                    (await client.call_tool("read_page", {"url": URL})).content[0].text.split("\n")[0],
                    (await client.call_tool("extract_data", {"url": URL})).structured_content["data"]["article"]["title"],
                    str(any(site["name"] == "Wikipedia" for site in sites)).lower(),
                    (await client.call_tool("preview_link", {"url": "https://cards.client.test/"})).structured_content["title"],
                )


asyncio.run(main())
