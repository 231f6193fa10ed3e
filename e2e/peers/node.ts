// `node node.ts CORPUS` prints the throughput of the peers that run on Node, as one JSON object.

import { extract, packages } from "./cheerio/index.ts";
import { readPages } from "./corpus.ts";
import { measure } from "./measure.ts";
import { readRecord } from "./metascraper.ts";

const corpus = process.argv[2];
if (!corpus) {
  console.error("usage: node e2e/peers/node.ts CORPUS");
  process.exit(2);
}

const metascraper = await measure(readPages(corpus, "cards", ""), readRecord);
const cheerio: Record<string, number> = {};
for (const [name, { folder, prefix, extractor }] of Object.entries(packages)) {
  const pages = readPages(corpus, folder, prefix);
  cheerio[name] = (await measure(pages, (page) => extract(page, extractor))).mbPerSecond;
}
console.log(JSON.stringify({ metascraper, cheerio }));
