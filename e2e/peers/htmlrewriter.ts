// Collects the tags that a record needs, and concludes nothing from them.

import type { Page } from "./measure.ts";

export async function collectTags(page: Page): Promise<string> {
  const tags = { lang: "", title: "", metas: [] as unknown[], links: [] as unknown[], jsonLd: [] as string[] };
  const output = new HTMLRewriter()
    .on("html", {
      element(html) {
        tags.lang ||= html.getAttribute("lang") ?? "";
      },
    })
    .on("meta", {
      element(meta) {
        tags.metas.push([meta.getAttribute("property") ?? meta.getAttribute("name"), meta.getAttribute("content")]);
      },
    })
    .on("link", {
      element(link) {
        tags.links.push([link.getAttribute("rel"), link.getAttribute("href")]);
      },
    })
    .on("title", {
      text(chunk) {
        tags.title += chunk.text;
      },
    })
    .on('script[type="application/ld+json"]', {
      element() {
        tags.jsonLd.push("");
      },
      text(chunk) {
        tags.jsonLd[tags.jsonLd.length - 1] += chunk.text;
      },
    })
    .transform(new Response(page.bytes));
  // The handlers run only as the output is read. One native read keeps its chunks out of JavaScript.
  await output.arrayBuffer();
  return JSON.stringify(tags);
}
