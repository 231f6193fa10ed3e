import type { ErrorBody, Failed } from "./types.ts";

/** Anything that the client throws, but for an abort signal's own reason. */
export class SitelyError extends Error {
  override name = "SitelyError";
  /** The stable name of the cause, such as `invalid_api_key`. */
  readonly kind: string;

  constructor(kind: string, message: string, options?: ErrorOptions) {
    super(message, options);
    this.kind = kind;
  }
}

/** The service could not be reached, or its response was cut short. */
export class NetworkError extends SitelyError {
  override name = "NetworkError";

  constructor(url: URL, cause: unknown) {
    super("network", `${url.origin} could not be reached: ${String(cause)}`, { cause });
  }
}

/** The service could not serve the request at all. */
export class ApiError extends SitelyError {
  override name = "ApiError";
  /** The HTTP status. */
  readonly status: number;
  /** In seconds. */
  readonly retryAfter: number | undefined;
  /** Finds the request in the service's log. */
  readonly requestId: string | undefined;

  constructor(response: Response, error: ErrorBody) {
    super(error.kind, error.message);
    this.status = response.status;
    this.retryAfter = error.retryAfter;
    this.requestId = response.headers.get("x-request-id") ?? undefined;
  }
}

/** A page gave no data during pagination. */
export class ExtractError extends SitelyError {
  override name = "ExtractError";
  readonly envelope: Failed;
  /** Resumes pagination at that page. */
  readonly cursor: string | undefined;

  constructor(envelope: Failed, cursor: string | undefined) {
    super(envelope.error.kind, envelope.error.message);
    this.envelope = envelope;
    this.cursor = cursor;
  }
}
