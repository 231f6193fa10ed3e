// Generated from the API's Rust types by `cargo test --workspace --test tidy`. Do not edit.

export interface Accepted {
  "accepted": boolean;
}

/** Who wrote a page. */
export interface Author {
  /** Never a URL. */
  "name"?: string;
  /** Their `OpenProfile.md`. */
  "profile"?: string;
}

export interface Batch {
  "requests": Array<BatchEntry>;
}

export type BatchEntry = UrlEntry | ResourceEntry;

export interface BatchResults {
  /** One for each request, in order. */
  "results": Array<Envelope>;
}

export interface Binding {
  "host": string;
  "package": string;
}

export interface BindingList {
  "bindings": Array<Binding>;
}

/** What one app draws. */
export interface Card {
  /** `x`, `slack`, `imessage`, `discord`, `linkedin`, `whatsapp`, `facebook` or `google`. */
  "app": string;
  /** The app's name. */
  "name": string;
  /** Its shape. */
  "layout": Layout;
  /** Cut as the app cuts it. */
  "title": string | null;
  /** Likewise. */
  "description": string | null;
  /** The picture, if the app accepts it. */
  "image": string | null;
  /** Why it does not, if the page names one. */
  "imageFault"?: string;
  /** The page's `og:site_name`. */
  "siteName": string | null;
  /** The domain of the link. */
  "domain": string;
  /** How long the app keeps a card, and how to make it read again. */
  "refresh": string;
  /** The rules behind this card that the app's maker has not published. */
  "unconfirmed": Array<string>;
  /** Where the others are published. */
  "sources": Array<string>;
}

/** How a link will look, and what to do about it. */
export interface Cards {
  /** Each app's card. */
  "cards": Array<Card>;
  /** The gravest first. */
  "advice": Array<Finding>;
  /** If the advice names a tag to mend: all the tags for the top of the head, in place of those of the same names. */
  "tags": string | null;
  /** The same page, at an address that no app has cached a card for. */
  "freshUrl": string;
  "url": string;
  "fetchedAt": string;
  /** Why the page could not be read again, if the cards are from an old record. */
  "stale"?: Error;
}

export interface Change {
  "id": string;
  "at": string;
  "kind": ChangeKind;
  "fields": Array<FieldChange>;
  /** Whether values were cut or left out, to keep the change within 64 KiB. */
  "truncated": boolean;
  /** Why the page is gone or unreadable. */
  "error"?: Error;
}

/** One value that differs. A long one is cut. */
export interface Change2 {
  /** A key of the record, or a tag such as `og:title`. */
  "key": string;
  /** What it was. */
  "before": string | null;
  /** What it is. */
  "after": string | null;
}

export type ChangeFormat = "json" | "atom";

export type ChangeKind = "changed" | "gone" | "unreadable" | string;

export interface ChangeList {
  /** The latest hundred, newest first. */
  "changes": Array<Change>;
}

/** How a reading differs from the one before. */
export interface Changes {
  /** When that one was made. */
  "since": string;
  /** The record's keys that differ, and then the card tags. */
  "keys": Array<Change2>;
  /** The pictures whose files differ, by address, and then the apps whose cards do, by name. */
  "cards"?: Array<Change2>;
  /** The findings that have gone, and then those that have come, by code. */
  "advice"?: Array<Change2>;
}

export interface Check {
  "name": string;
  "ok": boolean;
  /** What was found. */
  "message": string;
  /** What to do, unless it is `ok`. */
  "fix": string | null;
}

export interface CheckedWatch {
  "id": string;
  "url": string;
  "reading": ReadingKind;
  "every": string;
  "fields": Array<string>;
  "status": WatchStatus;
  "createdAt": string;
  "checkedAt"?: string;
  "nextCheckAt": string;
  /** Why the last check could not read the page. */
  "error"?: Error;
  /** Its changes as an Atom feed. The address needs no key, and works as long as the key that asked for it. */
  "feedUrl": string;
  "webhook"?: Webhook;
  /** What this check found, if anything. */
  "change": Change | null;
}

/** What a deployment found on checking itself. */
export interface Checkup {
  "version": string;
  /** The setting `PUBLIC_URL`. */
  "publicUrl": string | null;
  "checks": Array<Check>;
}

/** A value is absent where it is not known, and a format where it was not asked for. */
export interface Content {
  "title"?: string;
  "description"?: string;
  /** Their names. */
  "authors"?: Array<string>;
  /** ISO 8601, as exact as the page is, and with its offset. */
  "publishedAt"?: string;
  "language"?: string;
  "canonical"?: string;
  "pageType"?: PageType;
  /** CommonMark with tables, footnotes and TeX. It starts with the title. */
  "markdown"?: string;
  /** The same content, plain, without the title. */
  "text"?: string;
  /** The same content, with no scripts, styles or handlers. */
  "html"?: string;
  /** Each address that the page links to, once. */
  "links"?: Array<ContentLink>;
  "chunks"?: Array<ContentChunk>;
  /** The page's own schema.org items, each in its base schema's shape, the main one first. */
  "entities"?: Array<{ [key: string]: unknown }>;
  /** For each value above, and for a product's price, sku and availability, how it is known. */
  "sources": { [key: string]: Provenance };
  /** The uses that the site allows or forbids: `yes` or `no` for `search`, `ai-input` and `ai-train`. */
  "contentSignal"?: { [key: string]: string };
}

export interface ContentBatch {
  "requests": Array<ContentEntry>;
}

export interface ContentChunk {
  /** Those that it is under, outermost first. */
  "headings": Array<string>;
  "markdown": string;
}

export interface ContentEntry {
  "url": string;
  "options"?: ContentOptions | null;
}

/** An `Envelope` whose data is a page's content. */
export interface ContentEnvelope {
  "status": EnvelopeStatus;
  /** Null unless `status` is `success` or `stale`. */
  "data": Content | null;
  /** Always null, since no package is used. */
  "site": EnvelopeSite | null;
  /** The URL that answered. */
  "url"?: string;
  "cached": boolean;
  "extractedAt": string;
  "cachedAt"?: string;
  "error"?: Error;
  /** `truncated` past a limit, `needs_javascript` for entities without text, and `no_match` for a selector without effect. */
  "warnings"?: Array<Warning>;
}

export interface ContentLink {
  "url": string;
  "text": string;
}

export interface ContentOptions {
  /** Any of markdown, text, html, links, chunks and entities, separated by commas. */
  "formats"?: string | null;
  /** The main content, or the whole page. */
  "scope"?: ContentScope | null;
  /** A CSS selector. What it matches is the content. */
  "include"?: string | null;
  /** A CSS selector. What it matches is left out. */
  "exclude"?: string | null;
  /** Whether a value that the markup does not declare is inferred from the page. */
  "infer"?: boolean | null;
  /** The most characters in a chunk. */
  "chunkSize"?: number | null;
  /** Reads the page through this gateway. */
  "via"?: string | null;
  /** Reads the page again, whatever the cache holds. */
  "fresh"?: boolean | null;
  /** The oldest content wanted, such as 90s, 15m, 2h or 1d. */
  "maxAge"?: string | null;
  /** Whether older content will do when the page cannot be read. */
  "acceptStale"?: boolean | null;
}

export interface ContentResults {
  /** One for each request, in order. */
  "results": Array<ContentEnvelope>;
}

export type ContentScope = "main" | "all";

export interface Crawl {
  /** Where it starts. */
  "url": string;
  /** The most results. */
  "limit": number;
  /** The most links from the start to a page. */
  "depth"?: number | null;
  /** Patterns such as `/blog/*`, of which a page has to match one. */
  "include"?: Patterns | null;
  /** Patterns of which a page must match none. */
  "exclude"?: Patterns | null;
  /** Whether the site's sitemaps are read. By default they are. */
  "sitemap"?: boolean | null;
}

/** A null is the deployment's own setting. */
export interface CreatedTenant {
  "hostnames": Array<string>;
  /** The ids or hostnames of the operator's packages that it may use. */
  "sites": Array<string> | null;
  /** Whether its index and its pages need no key. */
  "public": boolean;
  "corsOrigins": Array<string> | null;
  "rateLimitPerMinute": number | null;
  /** The names of the gateways that it may use. */
  "gateways": Array<string>;
  /** Whether its own packages may make requests other than GET. */
  "anyMethod": boolean;
  /** What all its consumers together may have. */
  "quotas": Quotas | null;
  /** What each of its consumers may have. */
  "consumerQuotas": Quotas | null;
  "id": string;
  "createdAt": string;
  /** Shown only this once. */
  "adminSecret": string;
}

export interface Deleted {
  "deleted": number;
  /** Whether the same request would delete more. */
  "more": boolean;
}

export interface Delivery {
  /** Its `webhook-id`. */
  "id": string;
  "status": DeliveryStatus;
  "createdAt": string;
  "attempts": number;
  "nextAttemptAt"?: string;
  /** Why the last attempt failed. */
  "error"?: Error;
}

export type DeliveryStatus = "pending" | "delivered" | "failed";

export interface DriftOverview {
  "packages": Array<PackageDrift>;
}

export interface Envelope {
  "status": EnvelopeStatus;
  /** The resources, by name. Null unless `status` is `success` or `stale`. */
  "data": { [key: string]: unknown } | null;
  "site": EnvelopeSite | null;
  "url"?: string;
  "locale"?: string;
  "cached": boolean;
  "extractedAt": string;
  "cachedAt"?: string;
  "pagination"?: Pagination;
  "error"?: Error;
  /** Each field's source, or why it is absent. */
  "explain"?: { [key: string]: FieldReport };
  /** `drift_suspected` while the package is, and `follow_up_limit` for a field that was left out. */
  "warnings"?: Array<Warning>;
}

export interface EnvelopeSite {
  "domain": string;
  "name": string;
}

export type EnvelopeStatus = "success" | "stale" | "no_matching_site" | "blocked" | "forbidden_by_robots" | "rate_limited" | "error";

export interface Error {
  /** The stable name of the cause, such as `invalid_api_key`. */
  "kind": string;
  "message": string;
  /** When it is worth asking again, in seconds. */
  "retryAfter"?: number;
  /** For a challenge, whose it is. */
  "service"?: string;
}

/** Why the request was not served. On the extract routes, a 404 or 429 is an envelope, which has this key too. */
export interface ErrorAnswer {
  "error": Error;
}

export interface ExtractOptions {
  /** Extracts again, whatever the cache holds. */
  "fresh"?: boolean | null;
  /** The oldest data wanted, such as 90s, 15m, 2h or 1d. */
  "maxAge"?: string | null;
  /** Whether older data will do when extraction fails. */
  "acceptStale"?: boolean | null;
  /** Asks for the same page in this locale. */
  "locale"?: string | null;
  /** The resources wanted, separated by commas. By default, all of the page's. */
  "resources"?: string | null;
  /** Adds each field's source, or why it is absent. */
  "explain"?: boolean | null;
  /** Walks on from this page, and joins the lists. */
  "paginate"?: boolean | null;
  /** The most pages in one answer. */
  "maxPages"?: number | null;
  /** Resumes a walk. */
  "cursor"?: string | null;
}

export interface FieldChange {
  /** Such as `product.price` or `stories[2].title`. For `markdown`, the values are the passages that differ. */
  "path": string;
  /** Null if it was absent. */
  "before": unknown;
  /** Null if it is absent now. */
  "after": unknown;
}

/** Where a field's value came from, or why there is none. Within a list, the counts cover all the items, and the texts are those of the first item to which they apply. */
export interface FieldReport {
  /** The source that supplied the value. */
  "source"?: string;
  /** For each source, the step at which its value was lost. */
  "reason"?: string;
  /** How many times the field had a value. */
  "present": number;
  /** How many times it had none. */
  "absent": number;
  /** Of those, how many times something was there that is not of the field's type. */
  "malformed": number;
}

/** One piece of advice. */
export interface Finding {
  /** How grave it is. */
  "level": Level;
  /** The stable name of its kind. */
  "code": string;
  /** What is wrong. */
  "message": string;
  /** The ids of the apps that it affects. */
  "apps": Array<string>;
  /** The tag to add, change or move. */
  "fix": string | null;
}

export interface Health {
  "status": "ok" | "degraded";
  "version": string;
  /** The stores that do not work. Cached pages may still be served. */
  "failing"?: Array<StoreName>;
}

export interface HostReport {
  "breaker": "closed" | "open" | "probing";
  /** When an open breaker lets a probe through. */
  "openUntil": string | null;
  "recentCalls": number;
  "recentFailures": number;
  "inFlight": number;
  "nextTokenAt": string | null;
  /** When a pause that the host asked for ends. */
  "pausedUntil": string | null;
  /** What the rate is divided by. */
  "slowdown": number;
  "host": string;
  /** The lane of record reads. */
  "records": LaneReport | null;
  /** The lane of this tenant's own packages. */
  "tenant": LaneReport | null;
}

/** What a reviewer made of the site behind a package. */
export type IdentityBucket = "reputable" | "gray" | "hostile";

/** A page's picture. */
export interface Image {
  /** An http or https address. */
  "url": string;
  /** In pixels: as declared, until the picture has been fetched. */
  "width"?: number;
  /** Likewise. */
  "height"?: number;
  /** What it shows. */
  "alt"?: string;
}

export interface Job {
  "id": string;
  "status": JobStatus;
  "reading": ReadingKind;
  /** Where a crawl starts. */
  "url"?: string;
  /** Its URLs. For a crawl, those found so far. */
  "total": number;
  "succeeded": number;
  "failed": number;
  /** An estimate. It is 0 once the job has ended. */
  "secondsLeft": number;
  /** What counts against the quota. */
  "bytes": number;
  "createdAt": string;
  "endedAt"?: string;
  /** When it is deleted, with its results. */
  "expiresAt"?: string;
  /** Why the service cancelled it, if it did. */
  "error"?: Error;
  "webhook"?: Webhook;
}

export interface JobList {
  /** Newest first. */
  "jobs": Array<Job>;
  /** For the next page, if there is one. */
  "cursor": string | null;
}

/** The reading's usual answer, which is an envelope or a record, with `number` and `input` beside its keys. */
export interface JobResult {
  /** Its place in the list, from 1. In a crawl, the order in which it was found. */
  "number": number;
  /** The URL as it was given or found. */
  "input": string;
  "status": string;
}

export interface JobResults {
  /** In the order that they came. */
  "results": Array<JobResult>;
  /** Gives those that come after. It is null once the job has ended and there are no more. */
  "cursor": string | null;
  /** Whether more are there already. */
  "hasMore": boolean;
}

export type JobStatus = "queued" | "running" | "done" | "cancelled";

export interface Key {
  "keyId": string;
  "label": string | null;
  "createdAt": string;
  /** Whether it is the one that asked. */
  "current": boolean;
}

export interface KeyLabel {
  "label"?: string | null;
}

export interface KeyList {
  "keys": Array<Key>;
}

/** What one key did on one day. */
export interface KeyUsage {
  "requests": number;
  "cacheHits": number;
  "liveFetches": number;
  "errors": number;
  "day": string;
  "keyId": string;
  "consumerId": string;
}

export interface LaneReport {
  "breaker": "closed" | "open" | "probing";
  /** When an open breaker lets a probe through. */
  "openUntil": string | null;
  "recentCalls": number;
  "recentFailures": number;
  "inFlight": number;
  "nextTokenAt": string | null;
  /** When a pause that the host asked for ends. */
  "pausedUntil": string | null;
  /** What the rate is divided by. */
  "slowdown": number;
}

/** The shape of a [`Card`]. */
export type Layout = "large" | "small" | "text" | "link";

/** How grave a [`Finding`] is. */
export type Level = "error" | "warning" | "note";

/** Where a URL names its locale. */
export type LocaleSource = "host" | "path" | "query";

/** The languages or regions that a site serves. */
export interface Locales {
  /** Where a URL names its locale. */
  "source": LocaleSource;
  /** The accepted locales. */
  "values": Array<string>;
  /** The locale of a URL that names none. */
  "default": string;
}

/** What one slice of the scheduled work did. A count is null where the platform expires things by itself. */
export interface Maintenance {
  "cacheRows": number;
  "records": number;
  "hotEntries": number | null;
  "gateCells": number | null;
  "walk": WalkReport;
  /** Whether another slice would probably find more. */
  "more": boolean;
}

/** A file or a stream, for a `<video>` or an `<audio>`. */
export interface Media {
  /** An http or https address. */
  "url": string;
  /** Its media type, as declared. */
  "type"?: string;
  /** In pixels, as declared. */
  "width"?: number;
  /** Likewise. */
  "height"?: number;
}

export interface NewBinding {
  /** The id of a platform's package, such as `shopify`. */
  "package": string;
}

/** It has either `urls` or `crawl`. */
export interface NewJob {
  "reading": ReadingKind;
  /** Those of the reading's own route, for every URL. */
  "options"?: { [key: string]: unknown } | null;
  /** Is told when the job ends. */
  "webhook"?: NewWebhook | null;
  "urls"?: UrlList | null;
  "crawl"?: Crawl | null;
  /** Lets its records be listed to people without a key. */
  "list"?: boolean | null;
}

export interface NewKey {
  "consumerId": string;
  /** Shown only this once. */
  "apiKey": string;
  "keyId": string;
}

/** A consumer's report of wrong data. */
export interface NewReport {
  "url": string;
  "resource"?: string | null;
  "field"?: string | null;
  "note"?: string | null;
}

export interface NewSecret {
  /** From 8 to 4,096 printable ASCII characters. It is never shown again. */
  "value": string;
  /** The only origins that it is sent to. */
  "origins": Array<string>;
}

/** A null is the deployment's own setting. */
export interface NewTenant {
  "id": string;
  "hostnames"?: Array<string>;
  /** The ids or hostnames of the operator's packages that it may use. */
  "sites"?: Array<string> | null;
  /** Whether its index and its pages need no key. */
  "public"?: boolean;
  "corsOrigins"?: Array<string> | null;
  "rateLimitPerMinute"?: number | null;
  /** The names of the gateways that it may use. */
  "gateways"?: Array<string>;
  /** Whether its own packages may make requests other than GET. */
  "anyMethod"?: boolean;
  /** What all its consumers together may have. */
  "quotas"?: Quotas | null;
  /** What each of its consumers may have. */
  "consumerQuotas"?: Quotas | null;
}

export interface NewWatch {
  "url": string;
  "reading": ReadingKind;
  /** The time between two checks, such as 15m, 2h or 1d. */
  "every": string;
  /** The fields that count, such as `product.price`. By default, all of typed data, and content's `markdown`. */
  "fields"?: Array<string> | null;
  /** Those of the reading's own route. */
  "options"?: { [key: string]: unknown } | null;
  /** Is told of each change. */
  "webhook"?: NewWebhook | null;
}

export type NewWebhook = string | WebhookAddress;

export interface PackageDrift {
  /** Distinct URLs. */
  "samples": number;
  /** Those that gave no data. */
  "failures": number;
  "fields": Array<Presence>;
  "id": string;
  "version": string;
  "status": PackageStatus;
  "suspicions": Array<Suspicion>;
  "reports": Array<Report>;
}

export type PackageStatus = "unverified" | "verified" | "drift_suspected" | "removed";

/** A package's `dist/site.json`, as `sitely build` writes it. */
export interface PackageUpload {
  "format": number;
  "definition": { [key: string]: unknown };
  "manifest": { [key: string]: unknown };
  "checks"?: { [key: string]: boolean } | null;
}

export interface PageToRead {
  /** A page's URL. Without a scheme it is https. */
  "url": string;
  /** Lets a record that is read with a key be listed to people without one. */
  "list"?: boolean | null;
}

export type PageType = "article" | "forum" | "product" | "collection" | "listing" | "documentation" | "service";

export interface Pagination {
  "pagesReturned": number;
  "hasMore": boolean;
  /** Resumes the walk. */
  "cursor"?: string;
  "totalPages"?: number;
  "totalItems"?: number;
  "stoppedBy": StoppedBy;
  "error"?: Error;
}

export type Patterns = Array<string> | string;

/** A picture that a page names. */
export interface Picture {
  /** Its address. */
  "url": string;
  /** Why the site did not give it. */
  "unreachable"?: string;
  /** `png`, `jpeg`, `gif`, `webp`, `avif`, `heic`, `bmp`, `ico` or `svg`, told by its bytes. */
  "format"?: string;
  /** Its width and height in pixels. */
  "size"?: Array<number>;
  /** Its weight. */
  "bytes"?: number;
}

/** A page that is made for an `<iframe>`. */
export interface Player {
  /** An http or https address. It is the page's choice, so sandbox the frame. */
  "url": string;
  /** In pixels, as declared. */
  "width"?: number;
  /** Likewise. */
  "height"?: number;
  /** The name that its oEmbed gives, or else its domain. */
  "provider": string;
}

/** How often an optional field was present, beside how often its package says that it is. */
export interface Presence {
  "field": string;
  "declared": number;
  "observed": number | null;
  "samples": number;
  "malformed": number;
}

export type Provenance = "declared" | "inferred";

/** Signed addresses of a record's pictures, at the picture proxy. */
export interface Proxied {
  "image"?: string;
  "icon"?: string;
  "expiresAt": string;
}

/** A null is the deployment's own setting. */
export interface Quotas {
  /** Those that are kept, ended or not. */
  "jobs": number | null;
  "watches": number | null;
  /** Those that unfinished jobs may yet read. */
  "urls": number | null;
  /** What its jobs and watches have stored. */
  "bytes": number | null;
}

/** How fast a site may be fetched. */
export interface RateLimit {
  /** Requests under way at once. */
  "maxConcurrent": number;
  /** The sustained rate. */
  "requestsPerSecond": number;
}

export type ReadingKind = "extract" | "content" | "record";

/** An OpenSite record. */
export interface Record {
  /** The specification's version. */
  "opensite": "0.1";
  /** The URL as it was asked for. */
  "url": string;
  /** The address that the page gives as its own, or else where the redirects ended. */
  "canonical": string;
  /** The site that it is on. */
  "site": RecordSite;
  /** What it is. */
  "kind": RecordKind;
  /** May be empty. */
  "title": string;
  /** A line about it. */
  "description"?: string;
  /** Its picture. */
  "image"?: Image;
  /** A BCP 47 tag. */
  "language"?: string;
  /** The first of its authors. */
  "author"?: Author;
  /** Its keywords, in lower case. */
  "tags"?: Array<string>;
  /** Its RSS, Atom and JSON feeds. */
  "feeds"?: Array<string>;
  /** ISO 8601: an instant in UTC, a local time if the page names no zone, or a date. */
  "published_at"?: string;
  /** Likewise. */
  "modified_at"?: string;
  /** When it was read. */
  "fetched_at": string;
  /** Whether it is there to be read. */
  "status": RecordStatus;
  /** Who made the record. */
  "source": RecordSource;
  /** The meta tags as written, by prefix: `og:image:width` is `cards["og"]["image:width"]`. */
  "cards"?: { [key: string]: { [key: string]: string } };
  /** Its JSON-LD blocks, without the texts that are the page's content, such as `articleBody`. */
  "jsonld"?: Array<unknown>;
  /** What the specification has no place for. */
  "sitely"?: RecordDetails;
}

export interface RecordBatch {
  "urls": Array<string>;
  /** The only optional keys wanted, such as `image` and `sitely.icon`. */
  "fields"?: Array<string> | null;
  /** Adds `sitely.proxied`. */
  "proxy"?: boolean | null;
  /** Lets the records be listed to people without a key. */
  "list"?: boolean | null;
}

/** How a record came about. */
export interface RecordDetails {
  /** The tag behind each of the record's keys. */
  "sources"?: { [key: string]: string };
  /** The page's tags in order, repeats included. */
  "tags"?: Array<Tag>;
  /** Each URL that the one asked for led to. The last is the one that answered. */
  "redirects"?: Array<string>;
  /** Whether it was a `<meta>` refresh that led there, which most apps do not follow. */
  "refreshed"?: boolean;
  /** The bytes of the page that were read. None are, of what is not HTML. */
  "bytes"?: number;
  /** Whether the page went on past a limit. */
  "truncated"?: boolean;
  /** Whether the page asks to be left out of indexes. */
  "noindex"?: boolean;
  /** The pictures that were fetched. */
  "pictures"?: Array<Picture>;
  /** The site's best icon. */
  "icon"?: Image;
  /** The page's video. */
  "video"?: Media;
  /** The page's audio. */
  "audio"?: Media;
  /** The player that embeds it. */
  "player"?: Player;
  /** The stable name of the `reason`: `not_found`, `blocked`, `forbidden_by_robots`, `captcha`, `consent` or `login`. */
  "cause"?: string;
  /** Why it is blocked or gone. */
  "reason"?: string;
  /** What could not be read: a JSON-LD block, a side fetch. */
  "problems"?: Array<string>;
  /** What is wrong with its cards. It is worked out at each reading, and not read back. */
  "advice"?: Array<Finding>;
  /** How it differs from the reading before. */
  "changes"?: Changes;
  /** If it does not differ, the last differences that there were. */
  "earlier_changes"?: Changes;
  "stale"?: Error;
  "proxied"?: Proxied;
}

/** What a page is. */
export type RecordKind = "site" | "page" | "article" | "profile" | "product" | "event" | "video" | "audio" | "podcast" | "episode" | "stream" | "feed" | "other";

export interface RecordList {
  "host": string;
  /** Without `cards`, `jsonld` and `sitely`. */
  "records": Array<Record>;
  "hasMore": boolean;
  "cursor": string | null;
}

/** It has either `record` or `error`. */
export interface RecordResult {
  /** As it was given. */
  "url": string;
  "record"?: Record;
  "error"?: Error;
}

export interface RecordResults {
  /** One for each URL, in order. */
  "results": Array<RecordResult>;
}

/** The site that a page is on. */
export interface RecordSite {
  /** Its name, or else its domain. */
  "name": string;
  /** Its origin. */
  "web": string;
}

/** Who made a record. */
export type RecordSource = "read" | "declared";

/** Whether a page is there to be read. */
export type RecordStatus = "live" | "gone" | "moved" | "blocked";

export interface RecordToRead {
  /** A page's URL. Without a scheme it is https. */
  "url": string;
  /** Lets a record that is read with a key be listed to people without one. */
  "list"?: boolean | null;
  /** The only optional keys wanted, such as `image` and `sitely.icon`. */
  "fields"?: Array<string> | null;
  /** Adds `sitely.proxied`. */
  "proxy"?: boolean | null;
}

export interface Report {
  "url": string;
  "resource": string | null;
  "field": string | null;
  "note": string | null;
  "reportedAt": string;
}

export interface ResourceDescription {
  "name": string;
  "schema": string;
  "derivedFrom": string | null;
  /** The URL patterns of its page. */
  "urls": Array<string>;
  /** The JSON Schema of the params in those. */
  "params": { [key: string]: unknown };
  /** The `default`, `min` and `max` of how long it is fresh. */
  "ttl": { [key: string]: string };
}

export interface ResourceEntry {
  "site": string;
  "resource": string;
  "params"?: { [key: string]: unknown } | null;
  "version"?: string | null;
  "options"?: ExtractOptions | null;
}

export type ResultFormat = "json" | "ndjson" | "csv";

export interface SchemaList {
  "schemas": Array<SchemaSites>;
}

export interface SchemaResource {
  "domain": string;
  "name": string;
  "resource": string;
}

export interface SchemaResourceList {
  "sites": Array<SchemaResource>;
}

export interface SchemaSites {
  "name": string;
  /** The domains of the sites that have it. */
  "sites": Array<string>;
}

export interface Secret {
  "name": string;
  "origins": Array<string>;
  "setAt": string;
}

export interface SecretList {
  "secrets": Array<Secret>;
}

export interface SignedUrl {
  "url": string;
  "expiresAt": string;
}

export interface Signup {
  "email": string;
  "name"?: string | null;
}

export interface Site {
  "id": string;
  "domain": string;
  "name": string;
  "description": string | null;
  "version": string;
  "status": PackageStatus;
  "identityBucket": IdentityBucket | null;
  "origins": Array<string>;
  /** Whether its origins are separate sites that share their markup. */
  "family": boolean;
  /** Whether it reads any host, for a request that names it as `package`. */
  "platform": boolean;
  "locales": Locales | null;
  "rateLimit": RateLimit | null;
  "resources": Array<ResourceDescription>;
  /** In a family, the status of each origin. */
  "originStatus"?: { [key: string]: PackageStatus };
  /** Each JSON Schema, by name. Left out of the list of sites. */
  "schemas"?: { [key: string]: unknown };
}

export interface SiteList {
  "sites": Array<Site>;
}

export interface SiteMap {
  "urls": Array<string>;
  /** Whether a limit left some URLs out, or some pages or sitemaps unread. */
  "hasMore": boolean;
  /** What could not be read. */
  "problems": Array<string>;
}

export interface SiteToMap {
  "url": string;
  /** The most URLs. */
  "limit"?: number | null;
  /** The most pages that are read for their links. */
  "pages"?: number | null;
  /** Patterns such as `/blog/*`, of which a URL has to match one. */
  "include"?: Patterns | null;
  /** Patterns of which a URL must match none. */
  "exclude"?: Patterns | null;
  /** Whether the site's sitemaps and feeds are read. By default they are. */
  "sitemap"?: boolean | null;
  /** Words that a URL has to have, in any case. */
  "search"?: string | null;
}

export type StoppedBy = "last_page" | "max_pages" | "time" | "size" | "loop" | "error";

export type StoreName = "hot_cache" | "database_reads" | "database_writes" | "gate";

/** A field that seems to have broken. */
export interface Suspicion {
  /** Null outside a family. */
  "origin": string | null;
  "field": string;
  /** `presence`, `field_error`, `validation` or `fixtures`. */
  "signal": string;
  "message": string;
  "since": string;
}

/** One thing that a tag says. A tag with two keys says two. */
export interface Tag {
  /** Its element. */
  "kind": TagKind;
  /** A meta's name or a link's relation, as written. Otherwise the element's name. */
  "key": string;
  /** Its `content`, `href` or text, with entities decoded once. */
  "value": string;
  /** A link's `type`. */
  "type"?: string;
  /** A link's `sizes`. */
  "sizes"?: string;
  /** The bytes before it, counted in UTF-8. */
  "offset": number;
  /** Whether it comes before `</head>` and `<body>`. */
  "in_head": boolean;
}

/** The element of a [`Tag`]. */
export type TagKind = "meta" | "link" | "title" | "base";

/** A null is the deployment's own setting. */
export interface Tenant {
  "hostnames": Array<string>;
  /** The ids or hostnames of the operator's packages that it may use. */
  "sites": Array<string> | null;
  /** Whether its index and its pages need no key. */
  "public": boolean;
  "corsOrigins": Array<string> | null;
  "rateLimitPerMinute": number | null;
  /** The names of the gateways that it may use. */
  "gateways": Array<string>;
  /** Whether its own packages may make requests other than GET. */
  "anyMethod": boolean;
  /** What all its consumers together may have. */
  "quotas": Quotas | null;
  /** What each of its consumers may have. */
  "consumerQuotas": Quotas | null;
  "id": string;
  "createdAt": string;
}

export type TenantChanges = TenantSettings;

export interface TenantList {
  "tenants": Array<Tenant>;
}

export interface TenantSecret {
  "id": string;
  /** Shown only this once. */
  "adminSecret": string;
}

/** A null is the deployment's own setting. */
export interface TenantSettings {
  "hostnames"?: Array<string>;
  /** The ids or hostnames of the operator's packages that it may use. */
  "sites"?: Array<string> | null;
  /** Whether its index and its pages need no key. */
  "public"?: boolean;
  "corsOrigins"?: Array<string> | null;
  "rateLimitPerMinute"?: number | null;
  /** The names of the gateways that it may use. */
  "gateways"?: Array<string>;
  /** Whether its own packages may make requests other than GET. */
  "anyMethod"?: boolean;
  /** What all its consumers together may have. */
  "quotas"?: Quotas | null;
  /** What each of its consumers may have. */
  "consumerQuotas"?: Quotas | null;
}

export interface UrlEntry {
  "url": string;
  /** The id of a platform's package, to read any host with. */
  "package"?: string | null;
  "options"?: ExtractOptions | null;
}

/** The URLs, or the text of a file that lists them. */
export type UrlList = Array<string> | string;

export interface UrlToSign {
  /** The path and query of a GET. */
  "path": string;
  /** In seconds. */
  "expiresIn": number;
}

export interface Usage {
  "from": string;
  "to": string;
  "totals": UsageCounts;
  "usage": Array<KeyUsage>;
}

export interface UsageCounts {
  "requests": number;
  "cacheHits": number;
  "liveFetches": number;
  "errors": number;
}

export interface Version {
  "id": string;
  "version": string;
  "active": boolean;
  "status": PackageStatus;
  "identityBucket": IdentityBucket | null;
  "reason": string | null;
  "verifiedOrigins": Array<string>;
  /** Null for the version that is built in. */
  "installedAt": string | null;
  /** The commit that it was built from, on its publisher's word. */
  "sourceCommit": string | null;
}

export interface VersionChanges {
  /** Any but `drift_suspected`, which only live pages can raise. */
  "status"?: PackageStatus | null;
  "identityBucket"?: IdentityBucket | null;
  "reason"?: string | null;
  "active"?: boolean | null;
  /** One of a family's origins, to which `status` then applies. */
  "origin"?: string | null;
}

export interface VersionList {
  "versions": Array<Version>;
}

/** What one slice of the sitemap walks did. */
export interface WalkReport {
  "pagesRead": number;
  "recordsDeclared": number;
  "problems": Array<string>;
  /** Whether another slice could go on at once. */
  "more": boolean;
}

export interface Warning {
  "kind": string;
  "message": string;
  "field": string;
}

export interface Watch {
  "id": string;
  "url": string;
  "reading": ReadingKind;
  "every": string;
  "fields": Array<string>;
  "status": WatchStatus;
  "createdAt": string;
  "checkedAt"?: string;
  "nextCheckAt": string;
  /** Why the last check could not read the page. */
  "error"?: Error;
  /** Its changes as an Atom feed. The address needs no key, and works as long as the key that asked for it. */
  "feedUrl": string;
  "webhook"?: Webhook;
}

export interface WatchList {
  /** Newest first. */
  "watches": Array<Watch>;
  /** For the next page, if there is one. */
  "cursor": string | null;
}

export type WatchStatus = "live" | string;

export interface Webhook {
  "url": string;
  /** What its events are signed with. It is shown only when the job or the watch is made. */
  "secret"?: string;
  /** The latest ten, newest first. */
  "deliveries": Array<Delivery>;
}

export interface WebhookAddress {
  "url": string;
  /** `whsec_` and 24 to 64 bytes in base64. By default a new one is made. */
  "secret"?: string | null;
}
