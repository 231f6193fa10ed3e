// Reads the corpus into memory, so that neither the disk nor gzip is timed.

import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { gunzipSync } from "node:zlib";

export type Page = { file: string; url: string; bytes: Buffer };

/** The pages whose `file` starts with `prefix`, less the `old-` ones, whose markup a package may refuse. */
export function readPages(corpus: string, folder: string, prefix: string): Page[] {
  const index: { file: string; url: string }[] = JSON.parse(readFileSync(join(corpus, folder, "index.json"), "utf8"));
  const pages = index
    .filter(({ file }) => file.startsWith(prefix) && !basename(file).startsWith("old-"))
    .map(({ file, url }) => ({ file, url, bytes: gunzipSync(readFileSync(join(corpus, folder, file))) }));
  if (pages.length === 0) throw new Error(`the corpus has no pages at ${folder}/${prefix}`);
  return pages;
}
