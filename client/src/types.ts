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
  /** The resources wanted. By default, all of the page's. */
  include?: readonly string[];
}

export interface ResourceOptions extends ExtractOptions {
  /** Pins the package's major version. */
  version?: string;
}

export interface ErrorBody {
  kind: string;
  message: string;
  /** In seconds. */
  retryAfter?: number;
  /** The anti-bot service that sent the challenge. */
  service?: string;
}

export interface Pagination {
  pagesReturned: number;
  hasMore: boolean;
  cursor?: string;
  totalPages?: number;
  totalItems?: number;
  stoppedBy: "last_page" | "max_pages" | "time" | "size" | "loop" | "error";
  error?: ErrorBody;
}

export interface FieldReport {
  source?: string;
  reason?: string;
  present: number;
  absent: number;
  malformed: number;
}

interface Common {
  site: { domain: string; name: string } | null;
  url?: string;
  locale?: string;
  cached: boolean;
  extractedAt: string;
  cachedAt?: string;
  pagination?: Pagination;
  explain?: Record<string, FieldReport>;
  /** Given while the package is suspected of drift. */
  warnings?: ErrorBody[];
}

export type Served<Data> = Common & { data: Data } & (
    | { status: "success"; error?: undefined }
    | { status: "stale"; error: ErrorBody }
  );

export interface Failed extends Common {
  status: "no_matching_site" | "blocked" | "forbidden_by_robots" | "rate_limited" | "error";
  data: null;
  error: ErrorBody;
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

export interface SiteDescription {
  id: string;
  domain: string;
  name: string;
  description: string | null;
  version: string;
  status: "unverified" | "verified" | "drift_suspected" | "removed";
  identityBucket: "reputable" | "gray" | "hostile" | null;
  origins: string[];
  family: boolean;
  locales: { values: string[]; default: string } | null;
  resources: {
    name: string;
    schema: string;
    derivedFrom: string | null;
    urls: string[];
    params: object;
    ttl: object;
  }[];
}

export interface NewKey {
  consumerId: string;
  keyId: string;
  /** Shown only this once. */
  apiKey: string;
}

export interface Key {
  keyId: string;
  label: string | null;
  createdAt: string;
  /** Whether it is the client's own. */
  current: boolean;
}

export interface UsageCounts {
  requests: number;
  cacheHits: number;
  liveFetches: number;
  errors: number;
}

export interface Usage {
  from: string;
  to: string;
  totals: UsageCounts;
  usage: (UsageCounts & { day: string; keyId: string; consumerId: string })[];
}
