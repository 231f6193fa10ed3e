// The peers within workerd: HTMLRewriter and cheerio behind the probe's `/bench/` route, and a bare cache hit.

import { extract } from "./cheerio/index.ts";
import { collectTags } from "./htmlrewriter.ts";
import { measure } from "./measure.ts";

type Env = { CACHE: KVNamespace; GATE: DurableObjectNamespace };

const KEY = "hit";
const JSON_TYPE = { headers: { "content-type": "application/json" } };
const PEERS = { htmlrewriter: collectTags, cheerio: extract };

/** Answers from memory, so that a hit pays only for the call. */
export class BareCell {
  fetch(): Response {
    return new Response('{"allowed":true}', JSON_TYPE);
  }
}

export default {
  async fetch(request: Request, env: Env): Promise<Response> {
    const route = `${request.method} ${new URL(request.url).pathname}`;
    if (route === "GET /hit") return hit(env);
    if (route === "PUT /hit") {
      await env.CACHE.put(KEY, await request.arrayBuffer());
      return new Response("{}", JSON_TYPE);
    }
    const order = route.match(/^POST \/bench\/(.+)/)?.[1];
    if (!order) return new Response(`there is no route ${route}`, { status: 404 });
    return new Response(await measure(PEERS, order, await request.bytes()), JSON_TYPE);
  },
};

/** Its two calls overlap, as those of sitely's hit do. */
async function hit(env: Env): Promise<Response> {
  const admit = async () => (await env.GATE.getByName(KEY).fetch("https://gate/")).json();
  const [, value] = await Promise.all([admit(), env.CACHE.get(KEY, "arrayBuffer")]);
  return value ? new Response(value, JSON_TYPE) : new Response("PUT /hit first", { status: 404 });
}
