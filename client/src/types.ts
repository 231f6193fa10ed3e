import type { Lenient } from "./lenient.ts";
import type * as Api from "./schemas.ts";

export type {
  Content,
  Error as ErrorBody,
  FieldReport,
  Key,
  NewKey,
  Pagination,
  Usage,
  UsageCounts,
} from "./schemas.ts";

export interface RequestOptions {
  /** Ends the request, and any wait for a retry. */
  signal?: AbortSignal | undefined;
}

/** The types that `sitely types` generates for one resource. */
export interface ResourceTypes {
  params: object;
  /** The resources of the same page. */
  include: string;
  data: unknown;
}

/** For a client without generated types. */
export type AnySites = Record<string, Record<string, ResourceTypes & { params: Record<string, string | number> }>>;

export interface ExtractOptions extends RequestOptions {
  /** Extracts again, whatever the cache holds. */
  fresh?: boolean;
  /** The oldest data wanted. */
  maxAge?: `${number}${"s" | "m" | "h" | "d"}`;
  /** Whether older data will do when extraction fails. By default it will. */
  acceptStale?: boolean;
  locale?: string;
  /** Adds each field's source, or why it is absent. */
  explain?: boolean;
  /** Follows the next-page links from this page, and joins the lists. */
  paginate?: boolean;
  maxPages?: number;
  cursor?: string | undefined;
}

export interface UrlRequest extends ExtractOptions {
  url: string;
  /** The id of a platform's package, such as `shopify` or `feed`, to read any host with. */
  package?: string;
  /** The resources wanted. By default, all of the page's. */
  include?: readonly string[];
}

export interface ContentRequest extends Pick<ExtractOptions, "signal" | "fresh" | "maxAge" | "acceptStale"> {
  url: string;
  /** By default, only `markdown`. */
  formats?: readonly ("markdown" | "text" | "html" | "links" | "chunks" | "entities")[];
  scope?: "main" | "all";
  /** A CSS selector. What it matches is the content. */
  include?: string;
  /** A CSS selector. What it matches is left out. */
  exclude?: string;
  /** Whether a value that the markup does not declare is inferred from the page. By default it is. */
  infer?: boolean;
  /** The most characters in a chunk. */
  chunkSize?: number;
  /** Reads the page through this gateway. */
  via?: string;
}

export interface ResourceOptions extends ExtractOptions {
  /** Pins the package's major version. */
  version?: string;
}

type Common = Omit<Api.Envelope, "status" | "data" | "error" | "warnings"> & {
  /** Given while the package is suspected of drift. */
  warnings?: (Api.Error & Partial<Api.Warning>)[];
};

export type Served<Data> = Common & { data: Data } & (
    | { status: "success"; error?: undefined }
    | { status: "stale"; error: Api.Error }
  );

export interface Failed extends Common {
  status: Exclude<Api.EnvelopeStatus, Served<unknown>["status"]>;
  data: null;
  error: Api.Error;
}

/** Look at `status`, or at whether `data` is null. */
export type Envelope<Data = Record<string, unknown>> = Served<Data> | Failed;

/** One entry of a batch. */
export type BatchRequest<Sites> =
  | Omit<UrlRequest, "signal">
  | {
      [Domain in keyof Sites]: {
        [Name in keyof Sites[Domain]]: Omit<ResourceOptions, "signal"> & {
          site: Domain;
          resource: Name;
          params: TypesOf<Sites[Domain], Name>["params"];
          include?: readonly TypesOf<Sites[Domain], Name>["include"][];
        };
      }[keyof Sites[Domain]];
    }[keyof Sites];

export type TypesOf<Site, Name> = Name extends keyof Site ? Extract<Site[Name], ResourceTypes> : never;

export interface SiteDescription extends Omit<Lenient<Api.Site, "rateLimit" | "platform">, "locales" | "resources"> {
  locales: Lenient<Api.Locales, "source"> | null;
  resources: (Omit<Api.ResourceDescription, "params" | "ttl"> & { params: object; ttl: object })[];
}
