// ACP agents that a test writes for itself.

import { binary } from "../../journeys/support/programs";
import { type Rig, write } from "./rig";

const source = (turn: string, methods: string) => `
import { execFileSync } from "node:child_process";
import { createInterface } from "node:readline";
const send = (message) => new Promise((sent) => process.stdout.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\\n", sent));
const update = (sessionUpdate, more) => send({ method: "session/update", params: { sessionId: "a", update: { sessionUpdate, ...more } } });
const say = (text) => update("agent_message_chunk", { content: { type: "text", text } });
const output = (text) => [{ type: "content", content: { type: "text", text } }];
const call = (id, more) => update("tool_call", { toolCallId: "c" + id, title: "Call " + id, kind: "execute", status: "completed", ...more });
const change = (id, more) => update("tool_call_update", { toolCallId: "c" + id, ...more });
const tool = (...args) => execFileSync(process.argv[2], ["tool", ...args], { encoding: "utf8" });
const results = {
  initialize: () => ({ protocolVersion: 1, agentCapabilities: {} }),
  "session/new": () => ({ sessionId: "a" }),
  async "session/prompt"() {
    ${turn};
    return { stopReason: "end_turn" };
  },
  ${methods}
};
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method } = JSON.parse(line);
  if (id !== undefined) await send({ id, result: (await results[method]?.()) ?? {} });
}`;

/** Adds the harness `other`, which runs this code in each turn. `methods` add to its answers, or replace them. */
export const addAgent = (rig: Rig, turn: string, methods = "") =>
  rig.reins(
    "harness",
    "add",
    "other",
    "--",
    process.execPath,
    write(rig.beside("agent.mjs"), source(turn, methods)),
    binary("reins"),
  );

/** Adds the harness `other`, which lists so many past threads, and runs this code when asked to load one. */
export function addListingAgent(rig: Rig, threads: number, load: string) {
  const sessions = Array.from({ length: threads }, (_, index) => ({ sessionId: `s${index}`, cwd: rig.project }));
  const methods = `
  initialize: () => ({ protocolVersion: 1, agentCapabilities: { loadSession: true, sessionCapabilities: { list: {} } } }),
  "session/list": () => (${JSON.stringify({ sessions })}),
  async "session/load"() { ${load} },`;
  return addAgent(rig, "", methods);
}

/** A session of that harness, after one turn. */
export async function played(rig: Rig, turn: string) {
  await addAgent(rig, turn);
  const session = await rig.session("other");
  const { failure } = await rig.turn(session, "hello");
  if (failure) throw new Error(failure.message);
  return session;
}
