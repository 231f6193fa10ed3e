import type * as Api from "./schemas.ts";
import type { Transport } from "./transport.ts";
import type { RequestOptions } from "./types.ts";

export type { Change, CheckedWatch, FieldChange, NewWatch, Watch } from "./schemas.ts";

export class WatchesClient {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  /** Reads the page for its baseline. Only this answer has the webhook's secret. */
  create({ signal, ...body }: Api.NewWatch & RequestOptions): Promise<Api.Watch> {
    // A second attempt could make a second watch.
    return this.#transport.send({ method: "POST", path: "/v1/watches", body, once: true, signal });
  }

  get(id: string, { signal }: RequestOptions = {}): Promise<Api.Watch> {
    return this.#transport.send({ path: pathOf(id), signal });
  }

  /** Newest first. */
  list(options: RequestOptions = {}): AsyncGenerator<Api.Watch> {
    return this.#transport.list("/v1/watches", "watches", options);
  }

  /** Reads the page now. `change` is what that found, or null. */
  check(id: string, { signal }: RequestOptions = {}): Promise<Api.CheckedWatch> {
    return this.#transport.send({ method: "POST", path: `${pathOf(id)}/check`, signal });
  }

  /** The latest hundred, newest first. */
  async changes(id: string, { signal }: RequestOptions = {}): Promise<Api.Change[]> {
    return (await this.#transport.send<Api.ChangeList>({ path: `${pathOf(id)}/changes`, signal })).changes;
  }

  remove(id: string, { signal }: RequestOptions = {}): Promise<void> {
    return this.#transport.send({ method: "DELETE", path: pathOf(id), signal });
  }
}

function pathOf(id: string): string {
  return `/v1/watches/${encodeURIComponent(id)}`;
}
