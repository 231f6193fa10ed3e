import { JobsClient, type SiteMap, type SiteToMap } from "./jobs.ts";
import { OpenSiteClient } from "./opensite.ts";
import { paginate, SiteClient } from "./site.ts";
import { type ClientOptions, Transport } from "./transport.ts";
import type {
  AnySites,
  BatchRequest,
  Content,
  ContentRequest,
  Envelope,
  Key,
  NewKey,
  RequestOptions,
  Served,
  SiteDescription,
  UrlRequest,
  Usage,
} from "./types.ts";
import { WatchesClient } from "./watches.ts";

/** A client for one deployment or tenant. `Sites` is what `sitely types` writes. */
export class Sitely<Sites = AnySites> {
  readonly #transport: Transport;
  readonly opensite: OpenSiteClient;
  readonly jobs: JobsClient;
  readonly watches: WatchesClient;

  constructor(options: ClientOptions) {
    this.#transport = new Transport(options);
    this.opensite = new OpenSiteClient(this.#transport);
    this.jobs = new JobsClient(this.#transport);
    this.watches = new WatchesClient(this.#transport);
  }

  /** A page's resources, keyed by name. */
  extract({ signal, include, ...query }: UrlRequest): Promise<Envelope> {
    return this.#transport.send({
      path: "/v1/extract",
      query: { ...query, resources: include },
      enveloped: true,
      signal,
    });
  }

  /** That page and each after it. A page that gives no data throws an `ExtractError`. */
  pages(request: UrlRequest): AsyncGenerator<Served<Record<string, unknown>>> {
    return paginate(request, (page) => this.extract({ ...request, ...page }));
  }

  /** Any page's content. By default that is its main content, as Markdown. */
  content({ signal, ...query }: ContentRequest): Promise<Envelope<Content>> {
    return this.#transport.send({ path: "/v1/content", query: { ...query }, enveloped: true, signal });
  }

  /** One envelope for each request, in order. Each fails alone. */
  async contentBatch(
    requests: readonly Omit<ContentRequest, "signal">[],
    options: RequestOptions = {},
  ): Promise<Envelope<Content>[]> {
    return this.#inParts("/v1/content", requests, options);
  }

  /** A site's URLs, from its sitemaps, feeds and links. */
  map({ signal, ...body }: SiteToMap & RequestOptions): Promise<SiteMap> {
    return this.#transport.send({ method: "POST", path: "/v1/map", body, signal });
  }

  /** The site with this hostname or package id. */
  site<Domain extends keyof Sites & string>(domain: Domain): SiteClient<Sites[Domain]> {
    return new SiteClient(this.#transport, domain);
  }

  /** One envelope for each request, in order, with its data keyed. Each fails alone. */
  async batch(requests: readonly BatchRequest<Sites>[], options: RequestOptions = {}): Promise<Envelope[]> {
    const entries = requests.map(({ include, ...entry }) => ({ ...entry, resources: include?.join() }));
    return this.#inParts("/v1/extract", entries, options);
  }

  /** The sites that can be read. */
  async sites(options: RequestOptions = {}): Promise<SiteDescription[]> {
    return (await this.#transport.send<{ sites: SiteDescription[] }>({ path: "/v1/sites", ...options })).sites;
  }

  /** Each schema, and the sites that have it. */
  async schemas(options: RequestOptions = {}): Promise<{ name: string; sites: string[] }[]> {
    return (await this.#transport.send<{ schemas: [] }>({ path: "/v1/schemas", ...options })).schemas;
  }

  /** The resources with this schema. */
  async sitesWith(
    schema: string,
    options: RequestOptions = {},
  ): Promise<{ domain: string; name: string; resource: string }[]> {
    return (
      await this.#transport.send<{ sites: [] }>({ path: `/v1/schemas/${encodeURIComponent(schema)}/sites`, ...options })
    ).sites;
  }

  /** Makes a consumer and its first key. */
  signup({ signal, ...body }: RequestOptions & { email: string; name?: string }): Promise<NewKey> {
    return this.#transport.send({ method: "POST", path: "/v1/auth/signup", body, headers: this.#asAdmin(), signal });
  }

  readonly keys = {
    list: async (options: RequestOptions = {}): Promise<Key[]> =>
      (await this.#transport.send<{ keys: Key[] }>({ path: "/v1/auth/keys", ...options })).keys,
    create: ({ signal, ...body }: RequestOptions & { label?: string } = {}): Promise<NewKey> =>
      this.#transport.send({ method: "POST", path: "/v1/auth/keys", body, signal }),
    remove: (keyId: string, options: RequestOptions = {}): Promise<void> =>
      this.#transport.send({ method: "DELETE", path: `/v1/auth/keys/${encodeURIComponent(keyId)}`, ...options }),
  };

  /** A URL that makes this one GET without a key, for `expiresIn` seconds. */
  async sign({ signal, ...body }: RequestOptions & { path: string; expiresIn: number }): Promise<string> {
    return (await this.#transport.send<{ url: string }>({ method: "POST", path: "/v1/auth/sign", body, signal })).url;
  }

  /** By key and day: the caller's, or with `adminSecret` the tenant's. Days are `YYYY-MM-DD`, in UTC. */
  usage({ signal, ...query }: RequestOptions & { from?: string; to?: string } = {}): Promise<Usage> {
    return this.#transport.send({ path: "/v1/usage", query, headers: this.#asAdmin(), signal });
  }

  async #inParts<Result>(path: string, entries: readonly unknown[], options: RequestOptions): Promise<Result[]> {
    const size = Math.max(1, Math.floor(this.#transport.options.batchSize ?? 20));
    const results: Result[] = [];
    for (let start = 0; start < entries.length; start += size) {
      const body = { requests: entries.slice(start, start + size) };
      const part = await this.#transport.send<{ results: Result[] }>({ method: "POST", path, body, ...options });
      results.push(...part.results);
    }
    return results;
  }

  #asAdmin(): Record<string, string | undefined> {
    return { "x-admin-secret": this.#transport.options.adminSecret };
  }
}
