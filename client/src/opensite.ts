import type { Transport } from "./transport.ts";
import type { ErrorBody, RequestOptions } from "./types.ts";

/** An OpenSite 0.1 record. */
export interface OpenSiteRecord {
  opensite: "0.1";
  url: string;
  canonical: string;
  site: { name: string; web: string };
  kind: string;
  title: string;
  description?: string;
  image?: { url: string; width?: number; height?: number; alt?: string };
  language?: string;
  author?: { name?: string; profile?: string };
  tags?: string[];
  feeds?: string[];
  published_at?: string;
  modified_at?: string;
  fetched_at: string;
  status: "live" | "gone" | "moved" | "blocked";
  source: "read" | "declared";
  cards?: Record<string, Record<string, string>>;
  jsonld?: unknown[];
  /** Left out of listings. */
  sitely?: { sources: Record<string, string>; advice: Finding[]; reason?: string; stale?: ErrorBody };
}

export interface Finding {
  level: "error" | "warning" | "note";
  code: string;
  message: string;
  apps: string[];
  fix: string | null;
}

export interface Card {
  app: string;
  name: string;
  layout: "large" | "small" | "text" | "link";
  title: string | null;
  description: string | null;
  image: string | null;
  siteName: string | null;
  domain: string;
  unconfirmed: string[];
}

export interface Cards {
  url: string;
  fetchedAt: string;
  cards: Card[];
  advice: Finding[];
  freshUrl: string;
  stale?: ErrorBody;
}

/** Records of any URL. */
export class OpenSiteClient {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  /** With `fresh`, the page is read now. */
  record(url: string, { fresh, signal }: RequestOptions & { fresh?: boolean } = {}): Promise<OpenSiteRecord> {
    const input = fresh ? { method: "POST" as const, body: { url } } : { query: { url } };
    return this.#transport.send({ path: "/api/v1/sites", ...input, signal });
  }

  /** What each app will draw, with advice. */
  cards(url: string, options: RequestOptions = {}): Promise<Cards> {
    return this.#transport.send({ path: "/api/v1/cards", query: { url }, ...options });
  }

  /** A site's stored records, newest first. */
  async *records(host: string, options: RequestOptions = {}): AsyncGenerator<OpenSiteRecord> {
    let cursor: string | undefined;
    do {
      const page = await this.#transport.send<{ records: OpenSiteRecord[]; cursor: string | null }>({
        path: `/api/v1/sites/${encodeURIComponent(host)}`,
        query: { cursor },
        ...options,
      });
      yield* page.records;
      cursor = page.cursor ?? undefined;
    } while (cursor !== undefined);
  }
}
