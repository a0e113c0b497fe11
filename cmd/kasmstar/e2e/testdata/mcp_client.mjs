// Drives kasmstar with the TypeScript SDK's client, and prints what came back.
// usage: mcp_client.mjs PAGE SERVER, where SERVER is a URL or the binary.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";

const [page, server] = process.argv.slice(2);
const overHTTP = server.startsWith("http");
const transport = overHTTP
  ? new StreamableHTTPClientTransport(new URL(server))
  : new StdioClientTransport({ command: server, args: ["mcp"], env: process.env });
const client = new Client({ name: "test", version: "1" });
client.onerror = (error) => console.log("error:", error.message);
await client.connect(transport);

const validators = new Map();
for (const tool of (await client.listTools()).tools) {
  validators.set(tool.name, new AjvJsonSchemaValidator().getValidator(tool.inputSchema));
}

async function call(name, args) {
  const fits = validators.get(name)(args).valid;
  const result = await client.callTool({ name, arguments: args }, undefined, { timeout: 170_000 });
  console.log(name, fits ? "fits" : "misfits", result.isError ? "failed" : "ok", result.content.map((part) => part.type).join("+"));
}

await call("browse", { url: page });
await call("click", { target: "Pay", expect: "Paid" });
await call("click", { targt: "Pay" });
await call("screenshot", { label: "paid" });
if (overHTTP) {
  await transport.terminateSession();
} else {
  await call("finish", { verdict: "goal-met" });
}
await client.close();
