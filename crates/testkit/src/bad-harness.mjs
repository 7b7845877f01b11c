// An ACP agent that misbehaves in the way that the prompt's last word names, and otherwise answers "heard: PROMPT".
// It is a script so that no test depends on another package's binary having been built.
//
//   --hang-in-handshake   never answers `initialize`, while a file named `hang` is in the project
//   --refuse-resume       answers `session/load` with an error
//   --history FILE        lists the threads in this JSON file, two to a page, and notes each load in FILE.loads.
//                         A thread is {sessionId, cwd, updatedAt, prompts}; a prompt that names a fault has it on loading

import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";

const MEBIBYTE = 1024 * 1024;
/** Reins's rules and memory, which are echoed only if the prompt ends in "instructions". */
const INSTRUCTIONS = /^<reins-instructions>.*?<\/reins-instructions>\s*/s;

let sessionId;
/** Ends the running turn as cancelled, for a turn that heeds a cancel. */
let onCancel;

const write = (bytes) => new Promise((resolve) => process.stdout.write(bytes, resolve));
const line = (message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`;
const send = (message) => write(line(message));
const chunk = (text) => ({
  method: "session/update",
  params: { sessionId, update: { sessionUpdate: "agent_message_chunk", content: { type: "text", text } } },
});
const say = (text) => send(chunk(text));
const complain = (text) => new Promise((resolve) => process.stderr.write(`${text}\n`, resolve));
const forever = () => new Promise(() => setInterval(() => {}, 60_000));
/** Stops the event loop, so that nothing more is read. */
const freeze = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);

/** The turn ends when one of these returns. `end` ends it sooner. */
const faults = {
  async die() {
    await say("last words");
    await complain("fatal: out of luck");
    process.exit(3);
  },
  async hang() {
    await say("hanging");
    freeze();
  },
  async deaf(end) {
    await say("no longer reading");
    await end();
    freeze();
  },
  async stubborn() {
    for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, () => {});
    await say("not stopping");
    await forever();
  },
  async rubbish() {
    await say("before ");
    await write('Loading plugins...\n\n{"jsonrpc":\n[1,2]\nnull\n{}\n');
    await write(Buffer.from([0xff, 0xfe, 0x00, 0xc3, 0x28, 0x0a]));
    await send({ id: 987654, result: {} });
    await send({ method: "session/update", params: { sessionId, update: { sessionUpdate: "from_the_future" } } });
    await say("after");
  },
  // JSON allows U+2028 in a string, and a carriage return between tokens.
  separators: () => write(line(chunk("one\u2028two\u2029three")).replace(",", ",\r").replace("\n", "\r\n")),
  escapes: () => say("plain \u001b]0;title\u0007\u001b[2J\u009b31m\u0008 text"),
  silent: () => complain("warning: the model said nothing"),
  async twice(end) {
    await say("once");
    await end();
  },
  big: () => say("x".repeat(60_000_000)),
  oversized: () => say("x".repeat(64 * MEBIBYTE + 1)),
  async daemon(end) {
    // `detached` calls setsid.
    const child = spawn("sleep", ["600"], { detached: true, stdio: "ignore" });
    onCancel = () => end("cancelled");
    await say(`started ${child.pid}.`);
    await forever();
  },
};

async function prompt(id, blocks) {
  const whole = blocks.map((block) => block.text ?? "").join("\n");
  const text = whole.endsWith("instructions") ? whole : whole.replace(INSTRUCTIONS, "");
  const word = text.trim().split(/\s/).at(-1);
  const end = (stopReason = "end_turn") => send({ id, result: { stopReason } });
  onCancel = undefined;
  await (Object.hasOwn(faults, word) ? faults[word](end) : say(`heard: ${text}`));
  await end();
}

const history = process.argv.includes("--history") && process.argv[process.argv.indexOf("--history") + 1];
const threads = () => JSON.parse(readFileSync(history, "utf8"));

async function replay(id) {
  appendFileSync(`${history}.loads`, `${sessionId}\n`);
  for (const text of threads().find((thread) => thread.sessionId === sessionId)?.prompts ?? []) {
    const update = { sessionUpdate: "user_message_chunk", content: { type: "text", text } };
    await send({ method: "session/update", params: { sessionId, update } });
    await (Object.hasOwn(faults, text) ? faults[text]() : say(`heard: ${text}`));
  }
  await send({ id, result: {} });
}

function list(id, from) {
  const sessions = threads();
  const nextCursor = from + 2 < sessions.length ? `${from + 2}` : null;
  return send({ id, result: { sessions: sessions.slice(from, from + 2), nextCursor } });
}

const agentCapabilities = { loadSession: true, sessionCapabilities: history ? { list: {} } : {} };

function handle({ id, method, params }) {
  switch (method) {
    case "initialize":
      if (process.argv.includes("--hang-in-handshake") && existsSync("hang")) {
        writeFileSync("hanging", "");
        freeze();
      }
      return send({ id, result: { protocolVersion: 1, agentCapabilities, authMethods: [] } });
    case "session/new":
      sessionId = randomUUID();
      return send({ id, result: { sessionId } });
    case "session/load":
      if (process.argv.includes("--refuse-resume")) {
        return send({ id, error: { code: -32603, message: "that session is forgotten" } });
      }
      sessionId = params.sessionId;
      return history ? replay(id) : send({ id, result: {} });
    case "session/list":
      return list(id, Number(params.cursor ?? 0));
    case "session/prompt":
      return prompt(id, params.prompt);
    case "session/cancel":
      return onCancel?.();
    default:
      if (method && id !== undefined) send({ id, error: { code: -32601, message: "no such method" } });
  }
}

createInterface({ input: process.stdin }).on("line", (text) => handle(JSON.parse(text)));
