// The Worker, with a count of all that Cloudflare would bill. `GET /meter` takes the counts so far.
import Worker, { GateCell as Cell } from "WORKER";

let counts;
let watchesStorage = false;

function add(name, count = 1) {
  counts[name] = (counts[name] ?? 0) + count;
}

function watch(prototype, method, note) {
  const original = prototype[method];
  prototype[method] = function (...args) {
    const result = original.apply(this, args);
    note(result);
    return result;
  };
}

function install({ CACHE, DB, GATE }) {
  counts = {};
  const of = Object.getPrototypeOf;
  watch(of(CACHE), "get", () => add("KV reads"));
  watch(of(CACHE), "put", () => add("KV writes"));
  watch(of(CACHE), "delete", () => add("KV writes"));
  watch(of(GATE), "getByName", () => add("Durable Object calls"));
  // `raw()` drops D1's own count of the rows, so that is taken from the call beneath it.
  for (const method of ["_sendOrThrow", "_queryOrThrow"]) {
    watch(of(DB.withSession()), method, async (answer) => {
      add("D1 queries");
      for (const { meta } of [await answer.catch(() => [])].flat()) {
        add("D1 rows read", meta.rows_read);
        add("D1 rows written", meta.rows_written);
      }
    });
  }
}

export class GateCell extends Cell {
  constructor(state, env) {
    super(state, env);
    for (const method of watchesStorage ? [] : ["put", "setAlarm"]) {
      watch(Object.getPrototypeOf(state.storage), method, () => add("Durable Object rows written"));
    }
    watchesStorage = true;
  }
}

export default class extends Worker {
  queue(batch) {
    if (!counts) install(this.env);
    add("Worker requests");
    // A message is written, read and deleted.
    add("Queue operations", 3 * batch.messages.length);
    return super.queue(batch);
  }

  fetch(request) {
    if (!counts) install(this.env);
    if (new URL(request.url).pathname !== "/meter") {
      add("Worker requests");
      return super.fetch(request);
    }
    const taken = counts;
    counts = {};
    return Response.json(taken);
  }
}
