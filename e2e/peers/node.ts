// `node node.ts ORDER < PAGES` times a peer that needs Node.

import { buffer } from "node:stream/consumers";
import { measure } from "./measure.ts";
import { readRecord } from "./metascraper.ts";
import { readArticle } from "./readability.ts";

const peers = { metascraper: readRecord, readability: readArticle };
console.log(await measure(peers, process.argv[2], await buffer(process.stdin)));
