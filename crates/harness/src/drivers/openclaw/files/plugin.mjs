// Holds every tool call until Reins has ruled on it. OpenClaw's own approvals cover commands, but no edit.

import { randomUUID } from "node:crypto";
import { flushCompileCache } from "node:module";

// OpenClaw may load this file more than once.
const gate = (globalThis[Symbol.for("reins.gate")] ??= { calls: new Map(), announce() {} });

/** The longest that a timer can wait. A hook that runs out of time blocks its call. */
const PATIENCE_MS = 2 ** 31 - 1;

function hold(event, context) {
  const id = randomUUID();
  const { toolName: name, toolCallId, params: args } = event;
  const call = { id, runId: event.runId ?? context.runId, toolCallId, name, args };
  return new Promise((resolve) => {
    gate.calls.set(id, { call, resolve });
    gate.announce(call);
  });
}

export default {
  id: "reins",
  register(api) {
    // Node saves this cache on exit, which takes the gateway longer than Reins waits. It speeds up the next start.
    process.prependOnceListener("SIGTERM", () => flushCompileCache());
    api.on("before_tool_call", hold, { timeoutMs: PATIENCE_MS });
    api.registerGatewayMethod("reins.attach", ({ context, respond }) => {
      gate.announce = (call) => context.broadcast("plugin.reins.call", call);
      respond(true, {});
      for (const { call } of gate.calls.values()) gate.announce(call);
    });
    api.registerGatewayMethod("reins.rule", ({ params, respond }) => {
      gate.calls.get(params.id)?.resolve({ block: params.allow !== true, blockReason: params.reason });
      gate.calls.delete(params.id);
      respond(true, {});
    });
  },
};
