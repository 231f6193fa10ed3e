// The Worker, with each of its queue's messages delivered twice at once.
import Worker from "WORKER";

export { GateCell } from "WORKER";

export default class extends Worker {
  async queue(batch) {
    await Promise.all([super.queue(batch), super.queue(batch)]);
  }
}
