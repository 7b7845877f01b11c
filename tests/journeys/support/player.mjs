// An ACP agent that answers each prompt with the updates in a file, so that a journey can have any timeline at once.
// The step "pause" waits for the next such file, and plays it. With no file, it answers "heard: PROMPT".

import { existsSync, readFileSync, rmSync, watch } from "node:fs";
import { dirname } from "node:path";
import { createInterface } from "node:readline";

const scene = process.argv[2];
const sessionId = "played";

const send = (message) =>
  new Promise((resolve) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`, resolve));

const nextScene = () =>
  new Promise((resolve) => {
    const look = () => existsSync(scene) && resolve(watcher.close());
    const watcher = watch(dirname(scene), look);
    look();
  });

async function play() {
  const steps = JSON.parse(readFileSync(scene, "utf8"));
  rmSync(scene);
  for (const update of steps) {
    if (update === "pause") await nextScene().then(play);
    else await send({ method: "session/update", params: { sessionId, update } });
  }
}

async function answer({ method, params }) {
  if (method === "initialize") return { protocolVersion: 1, agentCapabilities: { loadSession: true }, authMethods: [] };
  if (method !== "session/prompt") return { sessionId };
  const content = { type: "text", text: `heard: ${params.prompt[0].text}` };
  if (existsSync(scene)) await play();
  else await send({ method: "session/update", params: { sessionId, update: { sessionUpdate: "agent_message_chunk", content } } });
  return { stopReason: "end_turn" };
}

createInterface({ input: process.stdin }).on("line", async (line) => {
  const message = JSON.parse(line);
  if (message.method && message.id !== undefined) send({ id: message.id, result: await answer(message) });
});
