// The entry module of `cargo xtask dev`. A deploy has worker-build's, which also recovers from a panic.
import * as bindings from "./bindings.js";

export const { GateCell } = bindings;
export default { fetch: bindings.fetch, queue: bindings.queue, scheduled: bindings.scheduled };
