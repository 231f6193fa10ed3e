import { ExtractError } from "./errors.ts";
import type { Transport } from "./transport.ts";
import type { Envelope, RequestOptions, ResourceOptions, Served, SiteDescription, TypesOf } from "./types.ts";

type Data<Site, Name> = TypesOf<Site, Name>["data"];
type Keyed<Site, Names extends PropertyKey> = { [Name in Names]: Data<Site, Name> };

/** One site's resources. */
export class SiteClient<Site> {
  readonly #transport: Transport;
  readonly #path: string;

  constructor(transport: Transport, domain: string) {
    this.#transport = transport;
    this.#path = `/v1/sites/${encodeURIComponent(domain)}`;
  }

  /** With `include`, `data` is keyed by resource. */
  resource<Name extends keyof Site & string, const Other extends TypesOf<Site, Name>["include"]>(
    name: Name,
    params: TypesOf<Site, Name>["params"],
    options: ResourceOptions & { include: readonly Other[] },
  ): Promise<Envelope<Keyed<Site, Name | Other>>>;
  /** `data` is the resource itself. */
  resource<Name extends keyof Site & string>(
    name: Name,
    params: TypesOf<Site, Name>["params"],
    options?: ResourceOptions & { include?: never },
  ): Promise<Envelope<Data<Site, Name>>>;
  async resource(
    name: string,
    params: object,
    { signal, version, include, ...options }: ResourceOptions & { include?: readonly string[] } = {},
  ): Promise<Envelope<unknown>> {
    const envelope = await this.#transport.send<Envelope>({
      path: `${this.#path}/${encodeURIComponent(name)}`,
      query: { ...params, ...options, resources: include },
      headers: { "x-sitely-site-version": version },
      enveloped: true,
      signal,
    });
    return include || envelope.data === null ? envelope : { ...envelope, data: envelope.data[name] };
  }

  /** Each page of a resource in turn. A page that gives no data throws an `ExtractError`. */
  pages<Name extends keyof Site & string>(
    name: Name,
    params: TypesOf<Site, Name>["params"],
    options: ResourceOptions = {},
  ): AsyncGenerator<Served<Data<Site, Name>>> {
    return paginate(options, (page) => this.resource(name, params, { ...options, ...page }));
  }

  /** Its version, origins, resources and JSON Schemas. */
  describe(options: RequestOptions = {}): Promise<SiteDescription & { schemas: Record<string, object> }> {
    return this.#transport.send({ path: this.#path, ...options });
  }
}

/** Here `maxPages` bounds the whole iteration. */
export async function* paginate<Data>(
  { cursor, maxPages = 10_000 }: ResourceOptions,
  read: (page: { cursor: string | undefined; paginate: false; maxPages: 1 }) => Promise<Envelope<Data>>,
): AsyncGenerator<Served<Data>> {
  for (let page = 0; page < maxPages; page++) {
    const envelope = await read({ cursor, paginate: false, maxPages: 1 });
    if (envelope.status !== "success" && envelope.status !== "stale") throw new ExtractError(envelope, cursor);
    yield envelope;
    const { cursor: next, error } = envelope.pagination ?? {};
    if (error) throw new ExtractError({ ...envelope, status: "error", data: null, error }, next);
    if (next === undefined) return;
    cursor = next;
  }
}
