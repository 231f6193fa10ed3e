"""Calls a deployment through the client that openapi-python-client made from its /openapi.json."""

import os

from sitely_client import AuthenticatedClient
from sitely_client.api.extract import extract
from sitely_client.api.opensite import record
from sitely_client.api.wikipedia import wikipedia_article

client = AuthenticatedClient(base_url=os.environ["SITELY_URL"], token=os.environ["SITELY_KEY"])

# The generator renames a parameter that is called `url`.
envelope = extract.sync(client=client, url_query="https://client.lab.test/p/1")
print(envelope.status, envelope.data["product"]["name"])

typed = wikipedia_article.sync(client=client, title="Lighthouse")
print(typed.data["article"]["title"])

page = record.sync(client=client, url_query="https://cards.client.test/")
print(page.status, page.title)
