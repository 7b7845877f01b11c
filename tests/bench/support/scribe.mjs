// An ACP agent that at once writes the last word of its prompt to `note.txt`, so that a turn's time is Reins's own.

import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";

const sessionId = String(process.pid);

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const update = (update) => send({ method: "session/update", params: { sessionId, update } });

function write(id, prompt) {
  const toolCallId = `call-${id}`;
  update({ sessionUpdate: "tool_call", toolCallId, kind: "execute", title: "write", status: "in_progress" });
  writeFileSync("note.txt", `${prompt.trim().split(/\s/).at(-1)}\n`);
  update({ sessionUpdate: "tool_call_update", toolCallId, status: "completed" });
  update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text: "Written." } });
  send({ id, result: { stopReason: "end_turn" } });
}

createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (method === "initialize") send({ id, result: { protocolVersion: 1, agentCapabilities: {}, authMethods: [] } });
  else if (method === "session/new") send({ id, result: { sessionId } });
  else if (method === "session/prompt") write(id, params.prompt.at(-1).text);
  else if (id !== undefined) send({ id, error: { code: -32601, message: "no such method" } });
});
