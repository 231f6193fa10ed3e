import type { Lenient } from "./lenient.ts";
import type * as Api from "./schemas.ts";
import type { Transport } from "./transport.ts";
import type { RequestOptions } from "./types.ts";

export type { Finding } from "./schemas.ts";

/** An OpenSite 0.1 record. */
export interface OpenSiteRecord extends Omit<Api.Record, "kind" | "sitely"> {
  /** What it is. A later version of the specification may add kinds. */
  kind: Api.RecordKind | (string & {});
  /** Left out of listings. */
  sitely?: Lenient<Api.RecordDetails, Exclude<keyof Api.RecordDetails, "sources" | "advice">>;
}

/** What one app draws. */
export interface Card extends Lenient<Api.Card, "refresh" | "sources"> {}

/** How a link will look, and what to do about it. */
export interface Cards extends Omit<Api.Cards, "cards"> {
  cards: Card[];
}

/** Records of any URL. */
export class OpenSiteClient {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  /** With `fresh`, the page is read now. With `list`, a record that a key reads may be listed to people without one. */
  record(url: string, options: RequestOptions & { fresh?: boolean; list?: boolean } = {}): Promise<OpenSiteRecord> {
    const { fresh, list, signal } = options;
    const input = fresh ? { method: "POST" as const, body: { url, list } } : { query: { url, list } };
    return this.#transport.send({ path: "/api/v1/sites", ...input, signal });
  }

  /** What each app will draw, with advice. */
  cards(url: string, options: RequestOptions = {}): Promise<Cards> {
    return this.#transport.send({ path: "/api/v1/cards", query: { url }, ...options });
  }

  /** A site's stored records, newest first. */
  records(host: string, options: RequestOptions = {}): AsyncGenerator<OpenSiteRecord> {
    return this.#transport.list(`/api/v1/sites/${encodeURIComponent(host)}`, "records", options);
  }
}
