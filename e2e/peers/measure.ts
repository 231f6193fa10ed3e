// Times a peer as the product is timed: from bytes in memory to JSON text, by the clock of its own runtime.

export type Page = { url: string; package: string; bytes: Uint8Array };
export type Peer = (page: Page) => string | Promise<string>;

/** `order` is `<peer>/<passes>/<rounds>`. In `body`, each page follows a line with its length, URL and package. */
export async function measure(peers: Record<string, Peer>, order: string, body: Uint8Array) {
  const [name, passes, rounds] = order.split("/");
  const pages: Page[] = [];
  for (let rest = body; rest.length > 0; ) {
    const start = rest.indexOf(0x0a) + 1;
    const [length, url, id] = new TextDecoder().decode(rest.subarray(0, start - 1)).split(" ");
    pages.push({ url, package: id, bytes: rest.subarray(start, start + Number(length)) });
    rest = rest.subarray(start + Number(length));
  }
  const seconds: number[] = [];
  const outputs: string[] = [];
  for (let pass = 0; pass < Number(passes); pass++) {
    const started = performance.now();
    for (let round = 0; round < Number(rounds); round++) {
      for (const [index, page] of pages.entries()) outputs[index] = await peers[name](page);
    }
    seconds.push((performance.now() - started) / 1000);
  }
  return JSON.stringify({ seconds, outputs });
}
