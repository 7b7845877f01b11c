// Limits at which nothing is refused: what is past them is cut, or left out.

import { expect } from "vitest";
import type { FileMatches, FindHit, OutlineEntry, Packet, Session, Team } from "../../../ui/src/kernel/bindings";
import { binary, script } from "../../journeys/support/programs";
import { png } from "../support/files";
import { configOf, type Rig, write } from "../support/rig";
import { site } from "../support/site";
import { manyFiles, theRepository } from "./bulk";
import { imported } from "./harnessFiles";
import { KB, MB, text, times } from "./limit";
import { refuseIfFailed, tool } from "./sessions";

/** A session in which the user and the model said these by turns. It goes on with the built-in harness. */
async function sessionOf(rig: Rig, texts: string[]) {
  await imported(rig, texts);
  const [session] = await rig.json<Session[]>("session", "list");
  return `${session?.id}`;
}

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

/** An ACP agent that calls that tool over the bridge, and replies with what it got. */
const RELAYED_AGENT = `
import { execFileSync } from "node:child_process";
import { createInterface } from "node:readline";
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const tool = (...args) => execFileSync(process.argv[2], ["tool", ...args], { encoding: "utf8" });
const results = {
  initialize: () => ({ protocolVersion: 1, agentCapabilities: {} }),
  "session/new": () => ({ sessionId: "a" }),
  "session/prompt"() {
    const content = { type: "text", text: tool(tool().match(/\\w*_get\\b/)[0], "{}") };
    send({ method: "session/update", params: { sessionId: "a", update: { sessionUpdate: "agent_message_chunk", content } } });
    return { stopReason: "end_turn" };
  },
};
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method } = JSON.parse(line);
  if (id !== undefined) send({ id, result: results[method]?.() ?? {} });
}`;

function picture(bytes: number) {
  const data = Buffer.concat([png(8, 8)], bytes).toString("base64");
  return { type: "image", mimeType: "image/png", data };
}

/** Opens the page in the browser, and gives what each of the calls after that gave too. */
async function browse(rig: Rig, html: (path: string) => string, ...calls: object[]) {
  const url = await site("text/html", ({ url }) => [html(`${url}`)]);
  await rig.reins("browser", "enable");
  const steps = script({ tool: "browser_navigate", args: { url } }, ...calls, { text: "Done" });
  await rig.reins("run", "--harness", "reins", "--access", "full", "--approve", "yes", steps);
  const [session] = await rig.json<Session[]>("session", "list");
  return rig.texts(`${session?.id}`, "tool");
}

export const CUTS: Record<string, (rig: Rig) => Promise<void>> = {
  async "the minimap to 1,000 prompts, and a find to 10,000 items"(rig) {
    const session = await sessionOf(
      rig,
      times(10_002, (index) => `Walrus ${index}`),
    );
    const outline = await rig.call<OutlineEntry[]>("session_outline", { session, limit: 4e9 });
    expect([outline.length, outline.at(-1)?.title]).toEqual([1000, "Walrus 10000"]);
    expect((await rig.call<FindHit[]>("session_find", { session, text: "walrus" })).length).toBe(10_000);
  },

  async "a packet to 48 KB"(rig) {
    const session = await sessionOf(
      rig,
      times(1000, (index) => `Walrus ${index} ${text(60 * KB)}`),
    );
    const args = { session, to: "reins", mode: "continue", account: null };
    const packet = await rig.call<Packet>("handoff_preview", args);
    expect(Buffer.byteLength(packet.text)).toBeLessThanOrEqual(48 * KB);
    expect(packet.text).toContain("Walrus 999");
    expect(packet.left_out).not.toEqual([]);
  },

  async "the bridge's page to about 12 KB, and its search to 15 matches"(rig) {
    const session = await rig.session();
    for (let turn = 0; turn < 20; turn++) await rig.turn(session, script({ text: `Walrus ${text(100 * KB)}` }));
    const page = `${await tool(rig, "list_session_messages", { cursor: "from:1" }, session)}`;
    expect(page).toMatch(/Walrus.*item:\d+.*from:\d+/s);
    expect(Buffer.byteLength(page)).toBeLessThan(13 * KB);
    const found = await tool(rig, "search_sessions", { query: "walrus" }, session);
    expect(found?.match(/Walrus word/g)).toHaveLength(15);
  },

  async "a walk to 300,000 entries"(rig) {
    const walk = async (files: number) => {
      await manyFiles(rig, files);
      await rig.kill();
      return rig.call<FileMatches>("files_find", { cwd: await theRepository(rig), query: "many", limit: 1 });
    };
    // A walk also stops after 4 s, so one just under the limit may be partial too.
    expect(await walk(1000)).toMatchObject({ complete: true, files: [{}] });
    expect(await walk(300_001)).toMatchObject({ complete: false, files: [{}] });
  },

  async "a delegate's result to 32 KB"(rig) {
    const session = await rig.session();
    const prompt = script({ text: text(32 * KB + 100) });
    const task = { title: "Work", prompt, needs: [], checks: [], rounds: 2, timeout: 60 };
    await rig.call("team_act", { session, action: { type: "delegate", config: configOf("reins"), task } });
    const result = async () => (await rig.call<Team>("team_get", { session, step: null })).tasks[0]?.progress.result;
    await expect.poll(result).toBeTruthy();
    expect((await result())?.slice(32 * KB)).toBe("\n[100 more bytes left out]");
  },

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
    const agent = write(rig.beside("agent.mjs"), RELAYED_AGENT);
    await rig.reins("harness", "add", "other", "--", process.execPath, agent, binary("reins"));
    for (const size of [100 * KB, 100 * KB + 1, 15 * MB]) {
      write(rig.beside(CONTENT), JSON.stringify([{ type: "text", text: "x".repeat(size) }]));
      const session = await rig.session("other");
      refuseIfFailed(await rig.turn(session, "hello"));
      const [got = ""] = await rig.texts(session, "message");
      expect([got.match(/^x*/)?.[0].length, got.includes("Cut here")]).toEqual([100 * KB, size > 100 * KB]);
    }
  },

  async "a web page to 20,000 lines, in parts of 12 KB"(rig) {
    const html = () => times(21_000, (index) => `<hr aria-label="n${index}">`).join("");
    const [first = "", last] = await browse(rig, html, { tool: "browser_snapshot", args: { part: 31 } });
    expect(first).toContain("Part 1 of 31.");
    expect(first.length).toBeLessThan(12 * KB);
    // The notice is the last of the 20,000.
    expect(last).toContain('"n19998"\n(The rest of the page is left out.)');
  },

  async "a web page to 16 frames"(rig) {
    const frames = times(20, (index) => `<iframe src="/${index}"></iframe>`).join("");
    const [page = ""] = await browse(rig, (path) => (path === "/" ? frames : "<h1>Walrus</h1>"));
    expect(page.match(/Walrus/g), page).toHaveLength(16);
  },

  async "the browser to 8 tabs"(rig) {
    // Each pop-up has a button that opens the next, and says how many came before it.
    const html = (path: string) => {
      const depth = Number(path.slice(1));
      return `<h1>Tab ${depth + 1}</h1><button onclick="window.open('/${depth + 1}')">Next</button>`;
    };
    const clicks = times(8, (index) => ({ tool: "browser_click", args: { ref: `e${index + 1}` } }));
    const pages = await browse(rig, html, ...clicks);
    expect(pages.map((page) => page.match(/Tab (\d+)/)?.[1]).join(""), pages.join("\n")).toBe("123456788");
  },
};
