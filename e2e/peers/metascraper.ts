// metascraper, with the rules for the fields of an OpenSite record. None of them fetches anything.
// The record has no video or audio, and those rules would slow the peer and load iframes.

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
import type { Page } from "./corpus.ts";

const scrape = metascraper([author(), date(), description(), image(), lang(), logo(), publisher(), title(), url()]);

export async function readRecord(page: Page): Promise<string> {
  // metascraper takes only text, and some pages are in legacy encodings, which cheerio sniffs.
  const htmlDom = loadBuffer(page.bytes, { baseURI: page.url, encoding: { defaultEncoding: "utf-8" } });
  return JSON.stringify(await scrape({ url: page.url, htmlDom }));
}
