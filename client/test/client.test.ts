// Against a running service, whose origin has the pages that e2e/tests/hosts/client.rs serves.
import assert from "node:assert/strict";
import { test } from "node:test";
import { buildSync } from "esbuild";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { ApiError, ExtractError, NetworkError, Sitely } from "../src/index.ts";

const options = { baseUrl: process.env.SITELY_URL, apiKey: process.env.SITELY_KEY, retry: { delayMs: 5 } };
const sitely = new Sitely(options);
const site = sitely.site("client.lab.test");

/** A client whose first requests meet these faults, and the number that it has sent. */
function faulty(faults, more = {}) {
  const sent = { count: 0 };
  const send = (url, init) => faults[sent.count++]?.(init) ?? fetch(url, init);
  return { sent, client: new Sitely({ ...options, ...more, fetch: send }) };
}

test("data is keyed by URL or with include, and otherwise unwrapped", async () => {
  const keyed = await sitely.extract({ url: "client.lab.test/p/a&b" });
  assert.equal(keyed.data.product.name, "Kettle");
  assert.deepEqual((await site.resource("product", { id: "1" })).data, keyed.data.product);
  assert.deepEqual(Object.keys((await site.resource("product", { id: 1 }, { include: ["stock"] })).data), [
    "product",
    "stock",
  ]);
  assert.equal((await site.resource("product", { id: 1 }, { fresh: true })).cached, false);
});

test("pages are walked one by one, and a failure says where to resume", async () => {
  const pages = [];
  const walk = async (options) => {
    for await (const page of site.pages("entries", { n: 1 }, options)) pages.push(...page.data);
  };
  await walk({ maxPages: 2 });
  await assert.rejects(
    walk(),
    (error) => error instanceof ExtractError && error.kind === "not_found" && !!error.cursor,
  );
  assert.deepEqual(pages, ["1", "2", "1", "2", "3"]);
});

test("a batch keeps its order, and each entry fails alone", async () => {
  const results = await sitely.batch([
    { url: "nowhere.test" },
    { site: "client.lab.test", resource: "product", params: { id: 1 }, include: ["stock"] },
  ]);
  assert.deepEqual([results[0].status, results[1].data.stock.tags], ["no_matching_site", ["new", "steel"]]);
});

test("a long batch is sent in parts", async () => {
  const { client, sent } = faulty([]);
  const requests = Array.from({ length: 45 }, (_, index) => ({
    url: index === 44 ? "client.lab.test/p/1" : "no.test",
  }));
  const results = await client.batch(requests);
  assert.deepEqual([sent.count, results.length, results[44].data.product.name], [3, 45, "Kettle"]);
});

test("a job's results come as they are read, and a retry makes no second job", async () => {
  const lost = (init) => fetch(`${options.baseUrl}/v1/jobs`, init).then(() => Promise.reject(new TypeError("lost")));
  const request = { reading: "extract", urls: ["client.lab.test/p/1", "no url"] };
  const results = await Array.fromAsync(faulty([lost]).client.jobs.run(request, { pollMs: 50 }));
  assert.deepEqual(
    results.map(({ number, status }) => `${number} ${status}`),
    ["2 error", "1 success"],
  );
  const [job, ...others] = await Array.fromAsync(sitely.jobs.list());
  assert.deepEqual([(await sitely.jobs.wait(job.id)).succeeded, others], [1, []]);
  assert.equal(await sitely.jobs.remove(job.id), undefined);
  assert.deepEqual((await sitely.map({ url: "cards.client.test" })).urls, ["https://cards.client.test/"]);
});

test("watches", async () => {
  const { id } = await sitely.watches.create({ url: "client.lab.test/p/1", reading: "extract", every: "1d" });
  assert.deepEqual([(await sitely.watches.check(id)).change, await sitely.watches.changes(id)], [null, []]);
  assert.equal((await Array.fromAsync(sitely.watches.list()))[0].status, "live");
  await sitely.watches.remove(id);
  await assert.rejects(sitely.watches.get(id), { kind: "unknown_watch" });
});

test("discovery", async () => {
  assert.ok((await sitely.sites()).some(({ id }) => id === "wikipedia"));
  assert.ok((await sitely.site("wikipedia").describe()).schemas.Article);
  assert.ok((await sitely.schemas()).some(({ name }) => name === "Recipe"));
  assert.equal((await sitely.sitesWith("Recipe"))[0].resource, "recipe");
});

test("keys, signed URLs and usage", async () => {
  const admin = new Sitely({ baseUrl: options.baseUrl, adminSecret: process.env.ADMIN_SECRET });
  const own = new Sitely({ ...options, apiKey: (await admin.signup({ email: "client@example.com" })).apiKey });
  const made = await own.keys.create({ label: "browser" });
  const url = await new Sitely({ ...options, apiKey: made.apiKey }).sign({ path: "/v1/sites", expiresIn: 60 });
  assert.deepEqual(
    (await own.keys.list()).map(({ label }) => label),
    [null, "browser"],
  );
  assert.equal((await fetch(url)).status, 200);
  await own.keys.remove(made.keyId);
  assert.equal((await fetch(url)).status, 401);
  assert.equal((await own.usage()).totals.requests, 6);
});

test("records come in a batch, with the fields asked for", async () => {
  const { opensite } = new Sitely(options);
  const [good, bad] = await opensite.batch(["cards.client.test", "not a url"], {
    fields: ["sitely.bytes"],
    list: true,
  });
  assert.deepEqual([Object.keys(good?.record?.sitely ?? {}), bad?.error?.kind], [["bytes"], "invalid_url"]);
  assert.ok((await opensite.record("cards.client.test", { fields: ["image"], proxy: true })).sitely?.proxied);
});

test("OpenSite reads need no key", async () => {
  const { opensite } = new Sitely({ baseUrl: `${options.baseUrl}/` });
  assert.equal((await opensite.record("cards.client.test", { fresh: true })).title, "Cards");
  assert.equal((await opensite.cards("cards.client.test")).cards.length, 8);
  assert.deepEqual(
    (await Array.fromAsync(opensite.records("cards.client.test"))).map(({ title }) => title),
    ["Cards"],
  );
});

test("a refusal is a typed error, and is not retried", async () => {
  const { client, sent } = faulty([], { apiKey: "wrong" });
  await assert.rejects(client.sites(), {
    name: "ApiError",
    status: 401,
    kind: "invalid_api_key",
    requestId: /^\w{24}$/,
  });
  await assert.rejects(site.resource("product", { id: 1 }, { version: "9" }), { status: 409 });
  assert.equal(sent.count, 1);
});

test("network failures, 5xx and 429 are retried, and a 200 never", async () => {
  const limited = () => new Response("{}", { status: 429, headers: { "retry-after": "1" } });
  const broken = () => new Response("Bad gateway", { status: 502 });
  const down = () => Promise.reject(new TypeError("fetch failed"));
  const { client, sent } = faulty([down, broken, limited]);
  const started = Date.now();
  assert.equal((await client.extract({ url: "client.lab.test/p/missing" })).status, "error");
  assert.ok(sent.count === 4 && Date.now() - started >= 1000);
  await assert.rejects(faulty(Array(4).fill(down)).client.sites(), NetworkError);
  await assert.rejects(
    faulty(Array(4).fill(broken)).client.sites(),
    (error) => error instanceof ApiError && /Bad gateway/.test(error.message),
  );
  const impatient = faulty([limited], { retry: { maxDelayMs: 500 } });
  await assert.rejects(impatient.client.sites(), { status: 429 });
  assert.equal(impatient.sent.count, 1);
});

test("a signal ends a request or a wait, and a timeout only the attempt", async () => {
  const slow = { url: "client.lab.test/p/slow" };
  await assert.rejects(sitely.extract({ ...slow, signal: AbortSignal.timeout(50) }), { name: "TimeoutError" });
  const { client, sent } = faulty([() => new Response("", { status: 503, headers: { "retry-after": "30" } })]);
  const controller = new AbortController();
  setTimeout(() => controller.abort(), 50);
  await assert.rejects(client.sites({ signal: controller.signal }), { name: "AbortError" });
  assert.equal(sent.count, 1);
  await assert.rejects(
    new Sitely({ ...options, timeoutMs: 50, retry: { retries: 1, delayMs: 5 } }).extract(slow),
    NetworkError,
  );
});

test("it runs inside a Worker", async () => {
  const contents = `import { Sitely } from "../src/index.ts";
    export default { fetch: async (_, env) => Response.json(await new Sitely(env).extract({ url: "client.lab.test/p/1" })) };`;
  const [bundle] = buildSync({
    stdin: { contents, resolveDir: import.meta.dirname },
    bundle: true,
    format: "esm",
    write: false,
  }).outputFiles;
  const worker = new Miniflare(
    convertV4MiniflareOptions({
      modules: true,
      script: bundle.text,
      compatibilityDate: "2026-10-01",
      cf: false,
      bindings: options,
    }),
  );
  try {
    assert.equal((await (await worker.dispatchFetch("http://localhost/")).json()).data.product.name, "Kettle");
  } finally {
    await worker.dispose();
  }
});
