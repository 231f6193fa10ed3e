// metascraper, with the rules for the fields of an OpenSite record. None of them fetches anything.
// The record has no video or audio, and those rules would slow the peer and load iframes.

import assert from "node:assert";
import { createRequire } from "node:module";
import { loadBuffer } from "cheerio";
import metascraper from "metascraper";
import author from "metascraper-author";
import date from "metascraper-date";
import description from "metascraper-description";
import image from "metascraper-image";
import lang from "metascraper-lang";
import logo from "metascraper-logo";
import publisher from "metascraper-publisher";
import title from "metascraper-title";
import url from "metascraper-url";
import type { Page } from "./measure.ts";

const scrape = metascraper([author(), date(), description(), image(), lang(), logo(), publisher(), title(), url()]);

// Without METASCRAPER_RE2=true, or where re2 does not load, metascraper takes RegExp without a word.
const loaded = Object.keys(createRequire(import.meta.url).cache);
assert(
  loaded.some((file) => file.endsWith("re2.node")),
  "metascraper has not loaded re2",
);

export async function readRecord(page: Page): Promise<string> {
  // metascraper takes only text, and some pages are in legacy encodings, which cheerio sniffs.
  const htmlDom = loadBuffer(page.bytes as Buffer, { baseURI: page.url, encoding: { defaultEncoding: "utf-8" } });
  return JSON.stringify(await scrape({ url: page.url, htmlDom }));
}
