// `node readability.ts PAGES` prints the MB/s of Readability with jsdom, on the pages that the benchmark wrote.

import { readFileSync } from "node:fs";
import { Readability } from "@mozilla/readability";
import { JSDOM, VirtualConsole } from "jsdom";
import type { Page } from "./corpus.ts";
import { measure } from "./measure.ts";

const pages: Page[] = [];
for (let rest = readFileSync(process.argv[2]); rest.length > 0; ) {
  const start = rest.indexOf("\n") + 1;
  const [length, url] = rest.toString("utf8", 0, start - 1).split(" ");
  pages.push({ file: url, url, bytes: rest.subarray(start, start + Number(length)) });
  rest = rest.subarray(start + Number(length));
}

function read(page: Page): string {
  const { window } = new JSDOM(page.bytes, { url: page.url, virtualConsole: new VirtualConsole() });
  const article = new Readability(window.document).parse();
  window.close();
  return article?.textContent ?? "";
}

console.log((await measure(pages, read)).mbPerSecond);
