// What an MCP server's tool gives.

import { expect } from "vitest";
import { addAgent } from "../../support/agent";
import { png } from "../../support/files";
import { type Rig, write } from "../../support/rig";
import { type Cuts, KB, MB, text, times } from "../limit";
import { refuseIfFailed, tool } from "../sessions";

/** A server over stdio, whose tool `get` gives the content that the file in its argument holds. */
const MCP_SERVER = `
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
const results = {
  initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "a", version: "1" } }),
  "tools/list": () => ({ tools: [{ name: "get", description: "Gets.", inputSchema: { type: "object" } }] }),
  "tools/call": () => ({ content: JSON.parse(readFileSync(process.argv[2], "utf8")) }),
};
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const answer = results[method] ? { result: results[method](params) } : { error: { code: -32601, message: method } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}`;

const CONTENT = "content.json";

async function mcpServer(rig: Rig) {
  const file = rig.beside(CONTENT);
  await rig.reins("mcp", "add", "a", "--", process.execPath, write(rig.beside("server.mjs"), MCP_SERVER), file);
  return async (content: object[]) => {
    write(file, JSON.stringify(content));
    return `${await tool(rig, "mcp__a__get", {})}`;
  };
}

function picture(bytes: number) {
  const data = Buffer.concat([png(8, 8)], bytes).toString("base64");
  return { type: "image", mimeType: "image/png", data };
}

export const MCP_RESULTS: Cuts = {
  async "an MCP result to 8 images, and none over 3.75 MB"(rig) {
    const get = await mcpServer(rig);
    const leftOut = async (content: object[]) => (await get(content)).split("was left out").length - 1;
    expect(await leftOut(times(8, () => picture(3_750_000)))).toBe(0);
    expect(await leftOut(times(9, () => picture(100)))).toBe(1);
    expect(await leftOut([picture(3_750_000)])).toBe(0);
    expect(await leftOut([picture(3_750_001)])).toBe(1);
  },

  async "an MCP result of over 64 MiB to an error"(rig) {
    const get = await mcpServer(rig);
    await expect(get([{ type: "text", text: text(64 * MB) }])).rejects.toThrow(/length \(67108864 bytes\)\. $/);
  },

  async "an MCP result of 15 MB to its last 64 KiB, in the timeline"(rig) {
    const get = await mcpServer(rig);
    const shown = await get([{ type: "text", text: `${text(15 * MB)} Walrus` }]);
    expect(shown).toMatch(/Walrus$/);
    expect(shown.length).toBeLessThanOrEqual(64 * KB);
  },

  async "an MCP result to 100 KB, for another harness"(rig) {
    await mcpServer(rig);
    await addAgent(rig, String.raw`await say(tool(tool().match(/\w*_get\b/)[0], "{}"))`);
    for (const size of [100 * KB, 100 * KB + 1, 15 * MB]) {
      write(rig.beside(CONTENT), JSON.stringify([{ type: "text", text: "x".repeat(size) }]));
      const session = await rig.session("other");
      refuseIfFailed(await rig.turn(session, "hello"));
      const [got = ""] = await rig.texts(session, "message");
      expect([got.match(/^x*/)?.[0].length, got.includes("Cut here")]).toEqual([100 * KB, size > 100 * KB]);
    }
  },
};
