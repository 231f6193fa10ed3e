// The cheerio counterpart of each site package. `cheerio/slim` parses with htmlparser2, the faster of its two parsers.

import { type CheerioAPI, load } from "cheerio/slim";
import type { Page } from "../measure.ts";
import { arxiv } from "./arxiv.ts";
import { bbcgoodfood } from "./bbcgoodfood.ts";
import { discourse, lobsters, substack } from "./forums.ts";
import { github } from "./github.ts";
import { hackernews } from "./hackernews.ts";
import { mdn } from "./mdn.ts";
import { bandcamp, goodreads, googleplay, imdb, letterboxd, steam, youtube } from "./media.ts";
import { amazon, ebay, etsy, shopify, woocommerce } from "./shops.ts";
import { stackexchange } from "./stackexchange.ts";
import { toscrape } from "./toscrape.ts";
import { wikipedia } from "./wikipedia.ts";

const SCRAPERS: Record<string, ($: CheerioAPI, url: string) => object> = {
  ...{ arxiv, bbcgoodfood, github, hackernews, mdn, stackexchange, toscrape, wikipedia },
  ...{ discourse, lobsters, substack },
  ...{ bandcamp, goodreads, googleplay, imdb, letterboxd, steam, youtube },
  ...{ amazon, ebay, etsy, shopify, woocommerce },
};

/** These sites are all in UTF-8, so their scraper would not sniff. */
export function extract(page: Page): string {
  return JSON.stringify(SCRAPERS[page.package](load(new TextDecoder().decode(page.bytes)), page.url));
}
