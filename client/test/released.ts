// Compiled, never run: the answers' types as format 1 declared them. A program may read or build either version.
import type * as Today from "sitely";

interface ErrorBody {
  kind: string;
  message: string;
  retryAfter?: number;
  service?: string;
}

interface Pagination {
  pagesReturned: number;
  hasMore: boolean;
  cursor?: string;
  totalPages?: number;
  totalItems?: number;
  stoppedBy: "last_page" | "max_pages" | "time" | "size" | "loop" | "error";
  error?: ErrorBody;
}

interface FieldReport {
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
  warnings?: ErrorBody[];
}

interface Failed extends Common {
  status: "no_matching_site" | "blocked" | "forbidden_by_robots" | "rate_limited" | "error";
  data: null;
  error: ErrorBody;
}

interface SiteDescription {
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

interface NewKey {
  consumerId: string;
  keyId: string;
  apiKey: string;
}

interface Key {
  keyId: string;
  label: string | null;
  createdAt: string;
  current: boolean;
}

interface UsageCounts {
  requests: number;
  cacheHits: number;
  liveFetches: number;
  errors: number;
}

interface Usage {
  from: string;
  to: string;
  totals: UsageCounts;
  usage: (UsageCounts & { day: string; keyId: string; consumerId: string })[];
}

interface OpenSiteRecord {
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
  sitely?: { sources: Record<string, string>; advice: Finding[]; reason?: string; stale?: ErrorBody };
}

interface Finding {
  level: "error" | "warning" | "note";
  code: string;
  message: string;
  apps: string[];
  fix: string | null;
}

interface Card {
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

interface Cards {
  url: string;
  fetchedAt: string;
  cards: Card[];
  advice: Finding[];
  freshUrl: string;
  stale?: ErrorBody;
}

type Served<Data> = Common & { data: Data } & (
    | { status: "success"; error?: undefined }
    | { status: "stale"; error: ErrorBody }
  );

/** True if each is assignable to the other, and no key has gone. */
type Same<Now, Then> = [Now, Then, keyof Then] extends [Then, Now, keyof Now] ? true : false;

type Holds<_Claim extends true> = never;

export type Unchanged = [
  Holds<Same<Today.ErrorBody, ErrorBody>>,
  Holds<Same<Today.Pagination, Pagination>>,
  Holds<Same<Today.FieldReport, FieldReport>>,
  Holds<Same<Today.Failed, Failed>>,
  Holds<Same<Today.SiteDescription, SiteDescription>>,
  Holds<Same<Today.NewKey, NewKey>>,
  Holds<Same<Today.Key, Key>>,
  Holds<Same<Today.UsageCounts, UsageCounts>>,
  Holds<Same<Today.Usage, Usage>>,
  Holds<Same<Today.OpenSiteRecord, OpenSiteRecord>>,
  Holds<Same<Today.Finding, Finding>>,
  Holds<Same<Today.Card, Card>>,
  Holds<Same<Today.Cards, Cards>>,
  Holds<Same<Today.Served<number>, Served<number>>>,
];
