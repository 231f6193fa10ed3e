// Compiled, never run, beside the output of `sitely types` and the packed client.
import { Sitely } from "sitely";
import type { Sites } from "./sites.js";

const sitely = new Sitely<Sites>({ baseUrl: "" });
const wikipedia = sitely.site("de.wikipedia.org");

const article = await wikipedia.resource("article", { title: "Berlin" });
export const title: string = article.data ? article.data.title : article.error.message;

const question = await sitely
  .site("german.stackexchange.com")
  .resource("question", { id: 1 }, { include: ["answers"] });
export const score: number | undefined = question.data?.answers[0]?.score;

export const titles: string[] = [];
for await (const page of sitely.site("hackernews").pages("stories", {}))
  titles.push(...page.data.map((story) => story.title));

await sitely.batch([{ url: "" }, { site: "arxiv.org", resource: "paper", params: { id: "1706.03762" } }]);
await new Sitely({ baseUrl: "" }).site("any.example").resource("anything", { at: "all" });

// @ts-expect-error: no such site
sitely.site("example.com");
// @ts-expect-error: no such resource
await wikipedia.resource("artcle", { title: "Berlin" });
// @ts-expect-error: no such param
await wikipedia.resource("article", { name: "Berlin" });
// @ts-expect-error: a param is missing
await wikipedia.resource("article", {});
// @ts-expect-error: not a resource of that page
await sitely.site("hackernews").resource("stories", {}, { include: ["comments"] });
// @ts-expect-error: the data may be null
article.data.title;
// @ts-expect-error: no such field
article.data?.headline;
// @ts-expect-error: no such param
await sitely.batch([{ site: "arxiv.org", resource: "paper", params: { title: "" } }]);
