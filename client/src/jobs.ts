import type * as Api from "./schemas.ts";
import { sleep, type Transport } from "./transport.ts";
import type { Content, Envelope, Failed, RequestOptions } from "./types.ts";

export type { Crawl, Delivery, Job, JobStatus, NewWebhook, SiteMap, SiteToMap, Webhook } from "./schemas.ts";

/** What each reading answers for one URL. */
export interface Answers {
  extract: Envelope;
  content: Envelope<Content>;
  record: Api.Record | Failed;
}

export type JobResult<Reading extends keyof Answers = keyof Answers> = Answers[Reading] & {
  /** Its place in the list, from 1. In a crawl, the order in which it was found. */
  number: number;
  /** The URL as it was given or found. */
  input: string;
};

export type JobRequest<Reading extends keyof Answers = keyof Answers> = RequestOptions &
  Pick<Api.NewJob, "options" | "webhook" | "list"> & {
    reading: Reading;
    /** The same request with the same key gives the same job. By default a new one, so that a retry is harmless. */
    idempotencyKey?: string;
  } & ({ urls: readonly string[] | string; crawl?: never } | { crawl: Api.Crawl; urls?: never });

export interface WaitOptions extends RequestOptions {
  /** The time between two questions. The default is 2,000. */
  pollMs?: number;
}

const POLL_MS = 2000;

export class JobsClient {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  /** `urls` may be the text of a file that lists them. */
  create({ signal, idempotencyKey = crypto.randomUUID(), ...body }: JobRequest): Promise<Api.Job> {
    const headers = { "idempotency-key": idempotencyKey };
    return this.#transport.send({ method: "POST", path: "/v1/jobs", body, headers, signal });
  }

  /** Starts a job, and gives each result as it comes. */
  async *run<Reading extends keyof Answers>(
    request: JobRequest<Reading>,
    options: Omit<WaitOptions, "signal"> = {},
  ): AsyncGenerator<JobResult<Reading>> {
    yield* this.results<Reading>((await this.create(request)).id, { ...options, signal: request.signal });
  }

  get(id: string, options: RequestOptions = {}): Promise<Api.Job> {
    return this.#transport.send({ path: pathOf(id), signal: options.signal });
  }

  /** Newest first. */
  list(options: RequestOptions = {}): AsyncGenerator<Api.Job> {
    return this.#transport.list("/v1/jobs", "jobs", options);
  }

  /** Until it is done or cancelled. */
  async wait(id: string, { pollMs = POLL_MS, signal }: WaitOptions = {}): Promise<Api.Job> {
    for (;;) {
      const job = await this.get(id, { signal });
      if (job.status === "done" || job.status === "cancelled") return job;
      await sleep(pollMs, signal);
    }
  }

  /** Each result as it comes, until the job has ended. */
  async *results<Reading extends keyof Answers = keyof Answers>(
    id: string,
    { pollMs = POLL_MS, signal }: WaitOptions = {},
  ): AsyncGenerator<JobResult<Reading>> {
    type Page = Omit<Api.JobResults, "results"> & { results: JobResult<Reading>[] };
    for (let cursor: string | undefined; ; ) {
      const query = { cursor, limit: 1000 };
      const page = await this.#transport.send<Page>({ path: `${pathOf(id)}/results`, query, signal });
      yield* page.results;
      if (page.cursor === null) return;
      if (!page.hasMore) await sleep(pollMs, signal);
      cursor = page.cursor;
    }
  }

  /** Cancels a job, and returns it. One that has ended is deleted instead, with its results. */
  remove(id: string, options: RequestOptions = {}): Promise<Api.Job | undefined> {
    // A second attempt could delete what the first had cancelled.
    return this.#transport.send({ method: "DELETE", path: pathOf(id), once: true, signal: options.signal });
  }
}

function pathOf(id: string): string {
  return `/v1/jobs/${encodeURIComponent(id)}`;
}
