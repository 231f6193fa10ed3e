import { ApiError, NetworkError } from "./errors.ts";
import type { ErrorBody } from "./types.ts";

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
  /** In place of the global one. */
  fetch?: typeof fetch;
}

export interface RetryOptions {
  /** The default is 3. */
  retries?: number;
  /** The first wait, which then doubles. The default is 250. */
  delayMs?: number;
  /** If `Retry-After` is longer than this, the answer stands. The default is 60,000. */
  maxDelayMs?: number;
}

export interface RequestOptions {
  /** Ends the request, and any wait for a retry. */
  signal?: AbortSignal | undefined;
}

export type Query = Record<string, string | number | boolean | readonly string[] | undefined>;

export interface Call extends RequestOptions {
  method?: "POST" | "DELETE";
  path: string;
  query?: Query;
  body?: unknown;
  headers?: Record<string, string | undefined>;
  /** Whether an envelope is the result, whatever its HTTP status. */
  enveloped?: boolean;
}

export class Transport {
  readonly options: ClientOptions;
  readonly #base: string;

  constructor(options: ClientOptions) {
    this.options = options;
    this.#base = new URL(options.baseUrl).href.replace(/\/+$/, "");
  }

  /** Retries network failures, 5xx and 429. A 200 is the service's last word, whatever its `status`. */
  async send<T>(call: Call): Promise<T> {
    const { retries = 3, delayMs = 250, maxDelayMs = 60_000 } = this.options.retry ?? {};
    for (let attempt = 0; ; attempt++) {
      const backoff = Math.min(delayMs * 2 ** attempt * (0.75 + Math.random() / 2), maxDelayMs);
      const answer = await this.#attempt(call);
      const passes = answer instanceof NetworkError || answer.response.status >= 500 || answer.response.status === 429;
      const wait = (answer instanceof NetworkError ? undefined : retryAfterMs(answer.response)) ?? backoff;
      if (passes && attempt < retries && wait <= maxDelayMs) {
        await sleep(wait, call.signal);
      } else if (answer instanceof NetworkError) {
        throw answer;
      } else {
        return resultOf(answer.response, answer.text, call) as T;
      }
    }
  }

  async #attempt(call: Call): Promise<{ response: Response; text: string } | NetworkError> {
    const { apiKey, timeoutMs = 60_000, fetch: send = fetch } = this.options;
    const url = new URL(this.#base + call.path);
    for (const [name, value] of Object.entries(call.query ?? {})) {
      if (value !== undefined) url.searchParams.set(name, String(value));
    }
    const wanted = {
      authorization: apiKey && `Bearer ${apiKey.trim()}`,
      "content-type": call.body === undefined ? undefined : "application/json",
      ...call.headers,
    };
    const headers = new Headers();
    for (const [name, value] of Object.entries(wanted)) {
      if (value) headers.set(name, value);
    }
    const body = JSON.stringify(call.body) ?? null;
    const signal = AbortSignal.any([AbortSignal.timeout(timeoutMs), ...(call.signal ? [call.signal] : [])]);
    try {
      const response = await send(url, { method: call.method ?? "GET", headers, body, signal });
      return { response, text: await response.text() };
    } catch (cause) {
      call.signal?.throwIfAborted();
      return new NetworkError(url, cause);
    }
  }
}

function resultOf(response: Response, text: string, call: Call): unknown {
  if (response.status === 204) return undefined;
  let body: { status?: string; error?: Partial<ErrorBody> } | null = null;
  try {
    body = JSON.parse(text);
  } catch {
    // A proxy's own page, which the error below quotes.
  }
  if (body && (response.ok || (call.enveloped && typeof body.status === "string"))) return body;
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

function sleep(ms: number, signal: AbortSignal | undefined): Promise<void> {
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
