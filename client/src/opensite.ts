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
  sitely?: Api.RecordDetails & Required<Pick<Api.RecordDetails, "sources" | "advice">>;
}

/** A record that `fields` has cut down. */
export interface PartialRecord extends Omit<OpenSiteRecord, "sitely"> {
  sitely?: Api.RecordDetails;
}

/** What is wanted of a record. */
export interface RecordOptions extends RequestOptions {
  /** Lets a record that a key reads be listed to people without one. */
  list?: boolean;
  /** Adds signed addresses of its picture and icon, in `sitely.proxied`. */
  proxy?: boolean;
  /** The only optional keys wanted, such as `image` and `sitely.icon`. */
  fields?: string[];
}

/** One URL of a batch. It has either `record` or `error`. */
export interface RecordResult extends Omit<Api.RecordResult, "record"> {
  record?: PartialRecord;
}

/** What one app draws. */
export interface Card extends Lenient<Api.Card, "refresh" | "sources"> {}

/** How a link will look, and what to do about it. */
export interface Cards extends Omit<Lenient<Api.Cards, "tags">, "cards"> {
  cards: Card[];
}

/** Records of any URL. */
export class OpenSiteClient {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  /** With `fresh`, the page is read now. */
  record(url: string, options: RecordOptions & { fresh?: boolean; fields: string[] }): Promise<PartialRecord>;
  record(url: string, options?: Omit<RecordOptions, "fields"> & { fresh?: boolean }): Promise<OpenSiteRecord>;
  record(url: string, options: RecordOptions & { fresh?: boolean } = {}): Promise<PartialRecord> {
    const { fresh, list, proxy, fields, signal } = options;
    const input = fresh
      ? { method: "POST" as const, body: { url, list, proxy, fields } }
      : { query: { url, list, proxy, fields: fields?.join(",") } };
    return this.#transport.send({ path: "/api/v1/sites", ...input, signal });
  }

  /** The records of as many URLs as one batch may have, in order. Each fails alone. */
  async batch(urls: string[], options: RecordOptions = {}): Promise<RecordResult[]> {
    const { list, proxy, fields, signal } = options;
    const body = { urls, list, proxy, fields };
    const answer: Api.RecordResults = await this.#transport.send({ method: "POST", path: "/v1/records", body, signal });
    return answer.results;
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
