// MCP servers' tools, and the files that servers are imported from.

import { expect } from "vitest";
import type { McpPreview } from "../../../../ui/src/kernel/bindings";
import { binary } from "../../../journeys/support/programs";
import { sparse } from "../../support/files";
import { type Rig, write } from "../../support/rig";
import { HUGE, MB, times } from "../limit";
import { asked, type Cuts, result, run } from "./model";

/** Lists the tools that the file in its argument names. Each gives a megabyte. */
const MCP_SERVER = `
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
const names = JSON.parse(readFileSync(process.argv[2], "utf8"));
const results = {
  initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "a", version: "1" } }),
  "tools/list": () => ({ tools: names.map((name) => ({ name, description: "Gets.", inputSchema: { type: "object" } })) }),
  "tools/call": () => ({ content: [{ type: "text", text: "x".repeat(500000) + "y".repeat(500000) }] }),
};
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: results[method]?.(params) ?? {} }));
}`;

/** An ACP agent that replies with the bridge's list of tools. */
const LISTING_AGENT = `
import { execFileSync } from "node:child_process";
import { createInterface } from "node:readline";
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method } = JSON.parse(line);
  if (method === "session/prompt") {
    const content = { type: "text", text: execFileSync(process.argv[2], ["tool"], { encoding: "utf8" }) };
    send({ method: "session/update", params: { sessionId: "a", update: { sessionUpdate: "agent_message_chunk", content } } });
  }
  if (id !== undefined) send({ id, result: { protocolVersion: 1, sessionId: "a", stopReason: "end_turn" } });
}`;

function mcpServer(rig: Rig, names: string[]) {
  const files = [write(rig.beside("server.mjs"), MCP_SERVER), write(rig.beside("names"), JSON.stringify(names))];
  return rig.reins("mcp", "add", "a", "--", process.execPath, ...files);
}

export const MCP: Cuts = {
  async "MCP tools to 100, a name to 64 characters, and a result to 30 KB for the model"(rig) {
    const long = [56, 57, 10_000].map((length) => "a".repeat(length));
    await mcpServer(rig, [...long, ...times(5000, (index) => `t${index}`)]);
    const given = await result(rig, "mcp__a__t0", {});
    expect([run(given, "x"), run(given, "y")]).toEqual([15_000, 15_000]);
    const names = (await asked(rig)).at(-1)?.tools?.flatMap(({ function: { name } }) => name.match(/^mcp__.*/) ?? []);
    expect(names).toHaveLength(100);
    expect(names?.slice(0, 3).map((name) => [name.length, /__a+$/.test(name)])).toEqual([
      [64, true],
      [64, false],
      [64, false],
    ]);
  },

  async "an MCP tool's name to 43 characters, for another harness"(rig) {
    await mcpServer(
      rig,
      [41, 42, 10_000].map((length) => "a".repeat(length)),
    );
    const agent = write(rig.beside("agent.mjs"), LISTING_AGENT);
    await rig.reins("harness", "add", "other", "--", process.execPath, agent, binary("reins"));
    const session = await rig.session("other");
    await rig.turn(session, "hello");
    const names = (await rig.texts(session, "message"))[0]?.match(/\ba_a\w+/g);
    expect(names?.map((name) => [name.length, /^a_a+$/.test(name)])).toEqual([
      [43, true],
      [43, false],
      [43, false],
    ]);
  },

  async "a harness's file of MCP servers to a note, past 16 MB"(rig) {
    for (const size of [16 * MB, 16 * MB + 1, HUGE]) {
      const servers = JSON.stringify({ mcpServers: { a: { command: "true" } } });
      sparse(`${rig.lab.facts.env.HOME}/.claude.json`, size, servers.padEnd(16 * MB + 1));
      const found = await rig.json<McpPreview>("mcp", "import", "--from", "claude", "--dry-run");
      expect([found.servers.length, found.unreadable.length]).toEqual(size > 16 * MB ? [0, 1] : [1, 0]);
    }
  },
};
