// `node cold-start.ts FOLDER…` prints, for each built Worker, the seconds from starting workerd to its first answer, less
// those of a Worker that does nothing. The database has been migrated before, as it has at nearly every cold start.

import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";

const STARTS = 15;
const EMPTY = 'export class GateCell {}; export default { fetch: () => new Response("{}") };';

async function start(folder: string | undefined, state: string): Promise<number> {
  const file = (name: string) => ({ path: `/${name}`, contents: readFileSync(join(folder ?? "", name)) });
  const modules = folder
    ? [
        { type: "ESModule" as const, ...file("index.js") },
        { type: "CompiledWasm" as const, ...file("index_bg.wasm") },
      ]
    : [{ type: "ESModule" as const, path: "/index.js", contents: EMPTY }];
  const started = performance.now();
  const miniflare = new Miniflare(
    convertV4MiniflareOptions({
      modules,
      modulesRoot: "/",
      cf: false,
      compatibilityDate: "2026-10-01",
      kvNamespaces: ["CACHE"],
      d1Databases: ["DB"],
      durableObjects: { GATE: { className: "GateCell", useSQLite: true } },
      resourcePersistencePath: state,
      handleStructuredLogs() {},
    }),
  );
  const response = await miniflare.dispatchFetch("http://sitely.test/.well-known/opensite.json");
  const text = await response.text();
  const seconds = (performance.now() - started) / 1000;
  await miniflare.dispose();
  if (!response.ok) throw new Error(`${folder} answered ${text}`);
  return seconds;
}

const workers = [undefined, ...process.argv.slice(2)].map((folder) => ({
  folder,
  state: mkdtempSync(join(tmpdir(), "sitely-cold-")),
  seconds: [] as number[],
}));
for (let turn = 0; turn <= STARTS; turn++) {
  for (const { folder, state, seconds } of workers) seconds.push(await start(folder, state));
}
for (const { state } of workers) rmSync(state, { recursive: true });
const [empty, ...others] = workers.map(({ seconds }) => seconds.slice(1).sort((a, b) => a - b)[STARTS >> 1]);
console.log(JSON.stringify(others.map((seconds) => seconds - empty)));
