import { ApiError, NetworkError } from "./errors.ts";
import type { ErrorBody, RequestOptions } from "./types.ts";

export interface ClientOptions {
  /** Where the service is, with `/t/<tenant>` if there is one. */
  baseUrl: string;
  /** Not needed for a public OpenSite index. Keep it out of browsers: give them signed URLs. */
  apiKey?: string | undefined;
  /** For a signup that is closed, and for the whole tenant's usage. */
  adminSecret?: string | undefined;
  retry?: RetryOptions;
  /** The time for one attempt. The default is 60,000. */
  timeoutMs?: number;
  /** A longer batch is sent in parts of this size, one after another. The default is 20, as `BATCH_MAX_ENTRIES` is. */
  batchSize?: number;
  /** In place of the global one. */
  fetch?: typeof fetch;
}

export interface RetryOptions {
  /** The default is 3. */
  retries?: number;
  /** The first wait, which then doubles. The default is 250. */
  delayMs?: number;
  /** If `Retry-After` is longer than this, the request is not retried. The default is 60,000. */
  maxDelayMs?: number;
}

export type Query = Record<string, string | number | boolean | readonly string[] | undefined>;

export interface ApiRequest extends RequestOptions {
  method?: "POST" | "DELETE";
  path: string;
  query?: Query;
  body?: unknown;
  headers?: Record<string, string | undefined>;
  /** Whether an envelope is the result, whatever its HTTP status. */
  enveloped?: boolean;
  /** Whether it is retried only after a 429, which shows that it had no effect. */
  once?: boolean;
}

export class Transport {
  readonly options: ClientOptions;
  readonly #base: string;

  constructor(options: ClientOptions) {
    this.options = options;
    this.#base = new URL(options.baseUrl).href.replace(/\/+$/, "");
  }

  /** Retries network failures, 5xx and 429. A 200 is never retried, whatever its `status`. */
  async send<T>(request: ApiRequest): Promise<T> {
    const { retries = 3, delayMs = 250, maxDelayMs = 60_000 } = this.options.retry ?? {};
    for (let attempt = 0; ; attempt++) {
      const backoff = Math.min(delayMs * 2 ** attempt * (0.75 + Math.random() / 2), maxDelayMs);
      const outcome = await this.#attempt(request);
      const status = outcome instanceof NetworkError ? undefined : outcome.response.status;
      const isTransient = status === 429 || (!request.once && (status === undefined || status >= 500));
      const wait = (outcome instanceof NetworkError ? undefined : retryAfterMs(outcome.response)) ?? backoff;
      if (isTransient && attempt < retries && wait <= maxDelayMs) {
        await sleep(wait, request.signal);
      } else if (outcome instanceof NetworkError) {
        throw outcome;
      } else {
        return resultOf(outcome.response, outcome.text, request) as T;
      }
    }
  }

  /** The items under `key` of each page of a listing. */
  async *list<Item, Key extends string>(path: string, key: Key, { signal }: RequestOptions): AsyncGenerator<Item> {
    let cursor: string | undefined;
    do {
      const page = await this.send<Record<Key, Item[]> & { cursor: string | null }>({
        path,
        query: { cursor },
        signal,
      });
      yield* page[key];
      cursor = page.cursor ?? undefined;
    } while (cursor);
  }

  async #attempt(request: ApiRequest): Promise<{ response: Response; text: string } | NetworkError> {
    const { apiKey, timeoutMs = 60_000, fetch: send = fetch } = this.options;
    const url = new URL(this.#base + request.path);
    for (const [name, value] of Object.entries(request.query ?? {})) {
      if (value !== undefined) url.searchParams.set(name, String(value));
    }
    const wanted = {
      authorization: apiKey && `Bearer ${apiKey.trim()}`,
      "content-type": request.body === undefined ? undefined : "application/json",
      ...request.headers,
    };
    const headers = new Headers();
    for (const [name, value] of Object.entries(wanted)) {
      if (value) headers.set(name, value);
    }
    const body = JSON.stringify(request.body) ?? null;
    const signal = AbortSignal.any([AbortSignal.timeout(timeoutMs), ...(request.signal ? [request.signal] : [])]);
    try {
      const response = await send(url, { method: request.method ?? "GET", headers, body, signal });
      return { response, text: await response.text() };
    } catch (cause) {
      request.signal?.throwIfAborted();
      return new NetworkError(url, cause);
    }
  }
}

function resultOf(response: Response, text: string, request: ApiRequest): unknown {
  if (response.status === 204) return undefined;
  let body: { status?: string; error?: Partial<ErrorBody> } | null = null;
  try {
    body = JSON.parse(text);
  } catch {
    // A proxy's own page, which the error below quotes.
  }
  if (body && (response.ok || (request.enveloped && typeof body.status === "string"))) return body;
  const message = `HTTP ${response.status}: ${text.slice(0, 200)}`;
  throw new ApiError(
    response,
    body?.error?.kind ? (body.error as ErrorBody) : { kind: "unexpected_response", message },
  );
}

function retryAfterMs(response: Response): number | undefined {
  const header = response.headers.get("retry-after") ?? "";
  const wait = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(wait) ? undefined : Math.max(wait, 0);
}

export function sleep(ms: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = (): void => {
      clearTimeout(timer);
      reject(signal?.reason);
    };
    const timer = setTimeout(() => {
      signal?.removeEventListener("abort", abort);
      resolve();
    }, ms);
    signal?.addEventListener("abort", abort, { once: true });
  });
}
