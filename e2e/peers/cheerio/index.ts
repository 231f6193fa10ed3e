// The cheerio counterpart of each site package, and where the corpus keeps its pages.

import { type CheerioAPI, load } from "cheerio";
import type { Page } from "../corpus.ts";
import { arxiv } from "./arxiv.ts";
import { bbcgoodfood } from "./bbcgoodfood.ts";
import { github } from "./github.ts";
import { hackernews } from "./hackernews.ts";
import { mdn } from "./mdn.ts";
import { stackexchange } from "./stackexchange.ts";
import { toscrape } from "./toscrape.ts";
import { wikipedia } from "./wikipedia.ts";

type Extractor = ($: CheerioAPI, url: string) => object;

export const packages = {
  arxiv: { folder: "sites", prefix: "arxiv/", extractor: arxiv },
  bbcgoodfood: { folder: "recipes", prefix: "bbcgoodfood.com-", extractor: bbcgoodfood },
  github: { folder: "sites", prefix: "github/", extractor: github },
  hackernews: { folder: "sites", prefix: "hackernews/", extractor: hackernews },
  mdn: { folder: "sites", prefix: "mdn/", extractor: mdn },
  stackexchange: { folder: "sites", prefix: "stackexchange/", extractor: stackexchange },
  toscrape: { folder: "sites", prefix: "toscrape/", extractor: toscrape },
  wikipedia: { folder: "sites", prefix: "wikipedia/", extractor: wikipedia },
};

/** These sites are all in UTF-8, so their scraper would not sniff. */
export function extract(page: Page, extractor: Extractor): string {
  return JSON.stringify(extractor(load(page.bytes.toString()), page.url));
}
