// Scrapes, maps, crawls, batches and cancels with Firecrawl's official client.
import { Firecrawl } from "@mendable/firecrawl-js";

const firecrawl = new Firecrawl({ apiUrl: process.env.SITELY_URL, apiKey: process.env.SITELY_KEY });
const site = "https://js.firecrawl.test/";
const titles = (job) => job.data.map((page) => page.metadata.title).sort();

const page = await firecrawl.scrape(site, { formats: ["markdown", "links"], onlyMainContent: true, maxAge: 0 });
console.log(page.markdown.split("\n")[0], page.links.length, page.metadata.statusCode);
console.log((await firecrawl.map(site, { search: "one" })).links.map((link) => new URL(link.url).pathname).join());

const options = { limit: 10, excludePaths: ["^/two"], scrapeOptions: { formats: ["html"] }, pollInterval: 1 };
const crawl = await firecrawl.crawl(site, options);
const { errors } = await firecrawl.getCrawlErrors(crawl.id);
console.log(crawl.status, ...titles(crawl), errors.map((error) => error.code).join());

const batch = await firecrawl.batchScrape([`${site}one`, `${site}two`], { pollInterval: 1 });
console.log(batch.status, ...titles(batch));

const long = await firecrawl.startBatchScrape(Array.from({ length: 100 }, (_, number) => `${site}n/${number}`));
const endless = await firecrawl.startCrawl(`${site}n/`);
console.log(
  (await firecrawl.getActiveCrawls()).crawls.length,
  await firecrawl.cancelBatchScrape(long.id),
  await firecrawl.cancelCrawl(endless.id),
  (await firecrawl.getCrawlStatus(endless.id)).status,
  await firecrawl.cancelCrawl(crawl.id),
);
await firecrawl.scrape(site, { formats: ["screenshot"] }).catch((error) => console.log(error.status));
