// An ACP agent that streams Markdown at a steady rate, for as many seconds as the prompt's last word says, with a
// command between replies. It costs far less than a real harness, which would take the cores from the window.
//
//   node streamer.mjs REPLIES.json DELTAS_PER_SECOND

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const replies = JSON.parse(readFileSync(process.argv[2], "utf8"));
const rate = Number(process.argv[3]);
const sessionId = String(process.pid);
/** About what a model's tokens are: a short word, a part of a long one, or a few marks or Chinese characters. */
const TOKEN = /\s*(?:\w{1,7}|[^\w\s]{1,2})|\s+/gu;

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const update = (update) => send({ method: "session/update", params: { sessionId, update } });
const say = (text) => update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });

function* deltas(first, hash) {
  for (let index = first; ; index++) {
    yield* replies[index % replies.length].match(TOKEN);
    const call = { toolCallId: `${index}`, kind: "execute", title: "npm test", rawInput: { command: "npm test" } };
    const content = [{ type: "content", content: { type: "text", text: `${index} passed` } }];
    hash.update(content[0].content.text);
    update({ sessionUpdate: "tool_call", ...call, status: "in_progress" });
    update({ sessionUpdate: "tool_call_update", toolCallId: call.toolCallId, status: "completed", content });
  }
}

/** The prompt ends in the number of the first reply, and the seconds. The turn ends in a hash of all its text. */
async function stream(id, prompt) {
  const [first, seconds] = prompt.split(" ").slice(-2).map(Number);
  const hash = createHash("sha256");
  const source = deltas(first, hash);
  const start = performance.now();
  for (let sent = 0; sent < seconds * rate; sent++) {
    const early = start + (1000 * sent) / rate - performance.now();
    if (early > 0) await sleep(early);
    const delta = source.next().value;
    hash.update(delta);
    say(delta);
  }
  say(`\n\nThat was ${seconds} seconds. It began at ${first}, and hashes to ${hash.digest("hex").slice(0, 12)}.`);
  send({ id, result: { stopReason: "end_turn" } });
}

createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (method === "initialize") send({ id, result: { protocolVersion: 1, agentCapabilities: {}, authMethods: [] } });
  else if (method === "session/new") send({ id, result: { sessionId } });
  else if (method === "session/prompt") stream(id, params.prompt.at(-1).text);
  else if (id !== undefined) send({ id, error: { code: -32601, message: "no such method" } });
});
