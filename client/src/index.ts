export { Sitely } from "./client.ts";
export { ApiError, ExtractError, NetworkError, SitelyError } from "./errors.ts";
export type * from "./jobs.ts";
export type * from "./opensite.ts";
export type { SiteClient } from "./site.ts";
export type { ClientOptions, RetryOptions } from "./transport.ts";
export type * from "./types.ts";
export type * from "./watches.ts";
