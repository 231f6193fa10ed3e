// The peers within workerd: HTMLRewriter behind the probe's `/bench/` protocol, and a bare cache hit.

import { collectTags } from "./htmlrewriter.ts";

type Env = { CACHE: KVNamespace; GATE: DurableObjectNamespace };

const KEY = "hit";
const JSON_TYPE = { headers: { "content-type": "application/json" } };
const pages: Uint8Array[] = [];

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
    const rounds = route.match(/^POST \/bench\/run\/record\/htmlrewriter\/(\d+)$/)?.[1];
    if (rounds) {
      for (let round = 0; round < Number(rounds); round++) {
        for (const page of pages) await collectTags(page);
      }
    } else if (route === "POST /bench/add") {
      const body = new Uint8Array(await request.arrayBuffer());
      const split = body.indexOf(0x0a);
      if (split < 0) return new Response("the URL has no end", { status: 400 });
      pages.push(body.subarray(split + 1));
    } else if (route === "POST /bench/clear") {
      pages.length = 0;
    } else if (route === "PUT /hit") {
      await env.CACHE.put(KEY, await request.arrayBuffer());
    } else {
      return new Response(`there is no route ${route}`, { status: 404 });
    }
    return new Response("{}", JSON_TYPE);
  },
};

async function hit(env: Env): Promise<Response> {
  const verdict = await env.GATE.getByName(KEY).fetch("https://gate/");
  await verdict.json();
  const value = await env.CACHE.get(KEY, "arrayBuffer");
  return value ? new Response(value, JSON_TYPE) : new Response("PUT /hit first", { status: 404 });
}
