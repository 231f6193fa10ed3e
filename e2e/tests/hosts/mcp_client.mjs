// `node mcp_client.mjs SITELY` lists and calls the tools with the official client: over HTTP and standard input,
// each by the current protocol and by that of 2025.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const requestInit = { headers: { authorization: `Bearer ${process.env.SITELY_KEY}` } };
const transports = [
  () => new StreamableHTTPClientTransport(new URL("/mcp", process.env.SITELY_URL), { requestInit }),
  () => new StdioClientTransport({ command: process.argv[2], args: ["mcp"], env: process.env }),
];
for (const transport of transports) {
  for (const mode of ["auto", "legacy"]) {
    const client = new Client({ name: "tests", version: "1" }, { versionNegotiation: { mode } });
    await client.connect(transport());
    const call = (name, url) => client.callTool({ name, arguments: url ? { url } : {} });
    const url = "https://en.wikipedia.org/wiki/Lighthouse";
    console.log(
      client.getNegotiatedProtocolVersion(),
      (await client.listTools()).tools.length,
      (await call("read_page", url)).content[0].text.split("\n")[0],
      (await call("extract_data", url)).structuredContent.data.article.title,
      (await call("list_sites")).structuredContent.sites.some((site) => site.name === "Wikipedia"),
      (await call("preview_link", "https://cards.client.test/")).structuredContent.title,
    );
    await client.close();
  }
}
