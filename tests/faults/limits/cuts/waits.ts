// Timeouts, on the real clock. These run side by side, so they use neither `expect.poll` nor `onTestFinished`, which
// would take another test for their own.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import type { Session } from "../../../../ui/src/kernel/bindings";
import { binary, script } from "../../../journeys/support/programs";
import { addAgent, addListingAgent } from "../../support/agent";
import { whileLocked } from "../../support/database";
import { deafTo, holding } from "../../support/holding";
import { refusal, write } from "../../support/rig";
import { delegating, ended, failingAt, run, saying, takes } from "../../support/stalls";
import type { Cuts } from "../limit";

const FOR_EVER = "await new Promise(() => {})";

/** The handshake and the list have 30 s each, so only a server that is slow in both gets to 45. */
const SLOW_SERVER = `process.stdin.once("data", (line) => {
  const { id, params: { protocolVersion } } = JSON.parse(line);
  const result = { protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "a", version: "1" } };
  setTimeout(() => console.log(JSON.stringify({ jsonrpc: "2.0", id, result })), 25_000);
})`;

const status = (line: string, header = "") =>
  `HTTP/1.1 ${line}\r\n${header}connection: close\r\ncontent-length: 0\r\n\r\n`;

/** The longest come first, so that the others pass meanwhile. */
export const WAITS: Cuts = {
  async "for a harness to be ready, after 60 s"(rig) {
    await addAgent(rig, "", `async initialize() { console.error("Walrus"); ${FOR_EVER} }`);
    const session = await rig.session("other");
    const turn = await takes(60, () => rig.send(session, "hello").then(() => ended(rig, session)));
    expect(JSON.stringify(turn.failure)).toContain("Walrus");
  },

  async "of an agent's tool for a delegate, after 50 s"(rig) {
    const args = JSON.stringify({ harness: "reins", prompt: script({ shell: "sleep 100" }) });
    await addAgent(rig, `await say(tool("delegate", ${JSON.stringify(args)}))`);
    const session = await rig.session("other");
    await takes(50, () => delegating(rig, session, "hello"));
    expect((await rig.texts(session, "message")).join()).toMatch(/still running/i);
  },

  async "for an MCP server that is relayed to another harness, after 45 s"(rig) {
    await addAgent(rig, `await say("Done")`);
    await rig.reins("mcp", "add", "walrus", "--", process.execPath, write(rig.beside("server.mjs"), SLOW_SERVER));
    expect(await takes(45, () => rig.reins("run", "--harness", "other", "hello"))).toMatch(/walrus.*Done/s);
  },

  async "for an MCP server of the built-in harness, after 30 s"(rig) {
    await rig.reins("mcp", "add", "a", "--", "sh", "-c", "echo Walrus >&2; exec sleep 600");
    expect(await takes(30, () => run(rig, "hello"))).toContain("Walrus");
  },

  async "for a hook, after 30 s"(rig) {
    await rig.reins("hooks", "add", "a", "--event", "prompt", "sleep 600");
    expect((await takes(30, () => refusal(run(rig, "hello")))).message).toMatch(/30 s/);
  },

  "for a fetch, after 30 s": (rig) =>
    saying("", async (host) => {
      const steps = script({ tool: "web_fetch", args: { url: `http://${host}/` } }, { text: "Done" });
      expect(await takes(30, () => run(rig, "--approve", "yes", steps))).toMatch(/30 s|timed out/);
    }),

  async "for an answer in an import, after 30 s"(rig) {
    await addListingAgent(rig, 1, FOR_EVER);
    const report = await takes(30, () => rig.json("import", "--harness", "other"));
    expect(report).toMatchObject({ imported: 0, skipped: [{ path: "s0" }] });
  },

  "for a catalog of skins that falls silent, after 20 s": (rig) =>
    saying("HTTP/1.1 200 OK\r\ncontent-length: 100\r\n\r\n{", (host) =>
      takes(20, () => refusal(rig.reins("skin", "catalog", "add", `http://${host}/index.json`))),
    ),

  // Connecting includes the TLS handshake, which is never answered here.
  "to connect to a model, after 15 s": (rig) =>
    saying("", async (host) => takes(15, await failingAt(rig, `https://${host}`, 0))),

  "to connect to a catalog of skins, after 10 s": (rig) =>
    saying("", (host) => takes(10, () => refusal(rig.reins("skin", "catalog", "add", `https://${host}/index.json`)))),

  async "for the process that runs a session to answer, after 10 s"(rig) {
    const session = await rig.session();
    await rig.send(session, "hello");
    await ended(rig, session);
    await deafTo(rig, "session_rename", async () => {
      expect((await takes(10, () => refusal(rig.reins("session", "rename", session, "A")))).code).toBe("unconfirmed");
    });
  },

  async "of a restore for others to close the database, after 10 s"(rig) {
    const backup = rig.beside("backup.zip");
    await rig.reins("storage", "backup", "--output", backup);
    await run(rig, "Walrus");
    await holding(rig, "in-use.lock", "shared", async () => {
      expect((await takes(10, () => refusal(rig.reins("storage", "restore", backup)))).code).toBe("storage_busy");
    });
    expect(await rig.reins("session", "list")).toContain("Walrus");
  },

  async "of an erasure for a snapshot, after 10 s"(rig) {
    await run(rig, script({ shell: "echo new > a" }, { text: "Done" }));
    const [session] = await rig.json<Session[]>("session", "list");
    await rig.reins("session", "delete", `${session?.id}`);
    await holding(rig, "snapshots/locks/use", "shared", () => takes(10, () => rig.reins("storage", "empty-bin")));
    await refusal(rig.reins("session", "restore", `${session?.id}`));
  },

  "between a model's retries, as its Retry-After says": (rig) =>
    saying(status("429 Too Many Requests", "retry-after: 7\r\n"), async (host) =>
      takes(7, await failingAt(rig, `http://${host}`, 1)),
    ),

  "between a model's retries, after 0.5 s and then twice as long each time": (rig) =>
    saying(status("500 Internal Server Error"), async (host) =>
      takes(0.5 + 1 + 2 + 4 + 8, await failingAt(rig, `http://${host}`, 5)),
    ),

  "at once, for a model that asks for over 2 minutes": (rig) =>
    saying(status("429 Too Many Requests", "retry-after: 121\r\n"), async (host) => {
      expect(await takes(0, await failingAt(rig, `http://${host}`, 1))).toMatch("asks for a wait of");
    }),

  async "for a database that another program has locked, after 4 s"(rig) {
    const session = await rig.session();
    await whileLocked(rig, async () => {
      const { code } = await takes(4, () => refusal(rig.reins("session", "rename", session, "Walrus")));
      expect(code).toBe("database_locked");
    });
  },

  async "for a harness that ignores a stop, after 3 s"(rig) {
    await addAgent(rig, `await say("Working"); ${FOR_EVER}`);
    const session = await rig.session("other");
    await rig.send(session, "hello");
    while ((await rig.texts(session, "message")).length === 0) await sleep(200);
    const turn = await takes(3, () => rig.call("session_stop", { session }).then(() => ended(rig, session)));
    expect(turn.status).toBe("cancelled");
  },

  async "for a process that ignores SIGTERM, after a second"(rig) {
    await addAgent(rig, `process.on("SIGTERM", () => {}); setInterval(() => {}, 1000); await say("Done")`);
    await takes(1, () => rig.reins("run", "--harness", "other", "hello"));
    expect(rig.strays()).toEqual([]);
  },

  async "of a memory hook for its input, after half a second"(rig) {
    const command = [...rig.lab.under, binary("reins"), "hook", "claude", "--home", rig.home];
    const hook = () => once(spawn("env", command, { env: rig.lab.facts.env, timeout: 20_000 }), "exit");
    expect(await takes(0.5, hook)).toEqual([0, null]);
  },
};
