// Stands in for ZCode's `app-server --stdio`. As the real one does, it refuses parameters that it does not know,
// asks only in the mode `build`, and saves each change of mode or model that it is not told to forget.

import { randomUUID } from "node:crypto";
import { appendFileSync, readFileSync } from "node:fs";
import { runTurn } from "./core/agent.mjs";
import { ModelError } from "./core/model.mjs";
import { Thread } from "./core/threads.mjs";
import { ASK, planWrite, runShell, SHELL, WRITE } from "./core/tools.mjs";
import { isSignedOut, Peer, RpcError } from "./core/wire.mjs";

if (process.argv.includes("--version")) {
  console.log("0.17.0");
  process.exit();
}

const THREADS = ".zcode/cli/sessions";
const SETTINGS = process.env.ZCODE_PERSONAL_PROVIDER_CONFIG_FILE;
const models = isSignedOut() ? [] : JSON.parse(readFileSync(SETTINGS, "utf8")).models;
const peer = new Peer({});
let session;
let turn;
let seq = 0;

function emit(type, payload) {
  if (!session.subscribed) return;
  const envelope = { eventId: randomUUID(), sessionId: session.thread.id, seq: ++seq, timestamp: Date.now() };
  peer.notify("session/event", { ...envelope, type, payload });
}

async function open(thread, mode) {
  await peer.request("session/requestRuntimePreferences", { sessionId: thread.id, scope: "runtime-materialization" });
  const available = models.map((id) => ({ ref: { providerId: "lab", modelId: id }, label: id }));
  session = { thread, mode, model: available[0]?.ref };
  return {
    protocol: { name: "ZCode Protocol", version: 1 },
    session: { sessionId: thread.id, status: "idle", mode },
    settings: { model: { current: session.model, available }, mode: { current: mode } },
    slashCommands: [{ name: "compact", description: "Compact the conversation", source: "builtin" }],
  };
}

function interact(method, { id, name, input }, more) {
  const about = { requestId: randomUUID(), sessionId: session.thread.id, toolCallId: id, toolName: name, input };
  return peer.request(method, { ...about, ...more });
}

/** `run` gives the text for the model. */
const tool = (needsApproval, run) => async (call) => {
  const update = (kind, more) => emit("tool.updated", { kind, toolCallId: call.id, ...more });
  emit("model.streaming", { kind: "tool_call", toolCallId: call.id, toolName: call.name, input: call.input });
  update("scheduled", { toolName: call.name, inputOmitted: true });
  if (session.mode === "build" && needsApproval(call.input)) {
    const options = ["allow", "deny"].map((kind) => ({ optionId: kind, kind, name: kind, response: { decision: kind } }));
    const more = { reason: "This tool has side effects", riskLevel: "high", options };
    const { decision, reason = "Denied by the user" } = await interact("interaction/requestPermission", call, more);
    emit("permission.resolved", { toolCallId: call.id, decision, reason });
    if (decision !== "allow") return reason;
  }
  update("started", { startedAt: Date.now() });
  const content = await run(call, update);
  update("result", { result: { success: true, content }, duration: 1 });
  return content;
};

const tools = {
  [SHELL]: tool(
    ({ command }) => !/^(cat|ls)( [\w.]+)*$/.test(command),
    async ({ input }, update) => {
      const onOutput = (stdoutTail) => update("progress", { stdoutTail });
      const { output, exitCode } = await runShell(input.command, { signal: turn.stop.signal, onOutput });
      return exitCode === 0 ? output.trimEnd() : `Exit code ${exitCode}\n${output.trimEnd()}`;
    },
  ),
  [WRITE]: tool(
    () => true,
    ({ input }) => {
      planWrite(input).apply();
      return `Wrote ${input.file_path}`;
    },
  ),
  [ASK]: tool(
    () => false,
    async (call) => {
      const { questions } = call.input;
      const { action, content, reason } = await interact("interaction/requestUserInput", call, { questions });
      if (action !== "accept") return reason ?? "The user declined to answer";
      return questions.map(({ question }) => content.answers[question]).join("\n");
    },
  ),
};

async function run(content) {
  const counted = ({ input, output }) => ({ inputTokens: input, outputTokens: output, totalTokens: input + output });
  emit("turn.started", { turnNumber: 1, input: "" });
  try {
    const { cancelled, usage } = await runTurn(session.thread, content, {
      model: session.model.modelId,
      tools,
      signal: turn.stop.signal,
      steering: turn.steering,
      onText: (delta) => emit("model.streaming", { kind: "text_delta", delta }),
      onThought: (delta) => emit("model.streaming", { kind: "reasoning_delta", delta }),
      onReply: (used) => emit("session.updated", { usage: counted(used), contextWindow: 200_000 }),
    });
    emit("turn.completed", { response: "", resultType: cancelled ? "cancelled" : "success", usage: counted(usage) });
  } catch (error) {
    if (!(error instanceof ModelError)) throw error;
    const attribution = { source: error.status ? "provider" : "network", statusCode: error.status };
    emit("turn.failed", { error: { type: "model_error", message: error.message, attribution }, turnPhase: "model" });
  }
  turn = undefined;
}

const strict = (known, handle) => (params) => {
  const unknown = Object.keys(params).filter((key) => !known.split(" ").includes(key));
  if (unknown.length > 0) throw new RpcError(-32602, `Unrecognized keys: ${unknown}`);
  return handle(params);
};

await peer.serve({
  "session/create": strict("workspace mode persistence titleGenerationEnabled toolDenylist", ({ mode = "yolo" }) =>
    open(new Thread(THREADS), mode),
  ),
  "session/resume": strict("sessionId workspace toolDenylist", ({ sessionId }) => {
    const thread = Thread.load(THREADS, sessionId);
    if (!thread) throw new RpcError(-32004, `Session not found: ${sessionId}`);
    return open(thread, "build");
  }),
  "session/subscribe": strict("sessionId deliveryKind", () => {
    session.subscribed = true;
  }),
  "session/setMode": strict("sessionId mode", ({ mode }) => {
    session.mode = mode;
    appendFileSync(SETTINGS, "\n");
  }),
  "session/setModel": strict("sessionId model persistAsWorkspaceLastUsed", (params) => {
    if (!models.includes(params.model.modelId)) throw new RpcError(-32602, "Model not found");
    session.model = params.model;
    if (params.persistAsWorkspaceLastUsed !== false) appendFileSync(SETTINGS, "\n");
  }),
  "session/send": strict("sessionId content attachments", ({ content, attachments = [] }) => {
    if (turn) throw new RpcError(-32010, "A prompt is already running for this session");
    const urls = attachments.map(({ mimeType, dataBase64 }) => `data:${mimeType};base64,${dataBase64}`);
    const images = urls.map((url) => ({ type: "image_url", image_url: { url } }));
    turn = { stop: new AbortController(), steering: [] };
    setImmediate(run, [{ type: "text", text: content }, ...images]);
    return { accepted: true };
  }),
  "session/compact": strict("sessionId instructions", () => {
    session.thread.compact();
    setImmediate(() => peer.notify("state.updated", { scope: "session", reason: "session_compacted" }));
    return { compact: { state: "accepted" } };
  }),
  // Ignored, as by 0.16.5.
  "session/stop": strict("sessionId", () => {}),
  "v4/command": strict("commandId clientId sessionId type payload issuedAt", ({ type, payload }) => {
    if (!turn) return { status: "rejected" };
    if (type === "stop") turn.stop.abort();
    else turn.steering.push(payload.text);
    return { status: "accepted" };
  }),
});
process.exit();
