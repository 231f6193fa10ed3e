// Readability, with jsdom.

import { Readability } from "@mozilla/readability";
import { JSDOM, VirtualConsole } from "jsdom";
import type { Page } from "./measure.ts";

export function readArticle(page: Page): string {
  const { window } = new JSDOM(page.bytes, { url: page.url, virtualConsole: new VirtualConsole() });
  const article = new Readability(window.document).parse();
  window.close();
  return JSON.stringify(article?.textContent ?? "");
}
