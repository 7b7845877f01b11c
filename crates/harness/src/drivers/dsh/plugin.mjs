// Holds each of DeepSeek Harness's tool calls until Reins has judged it. The web server or the ACP bridge waits for
// the service that this provides, so neither runs without it.

import { timingSafeEqual } from "node:crypto";
import { Server } from "node:http";
import { ask, before, instructions, say } from "../guard/line.mjs";

const password = process.env.REINS_GUARD_PASSWORD;
delete process.env.REINS_GUARD_PASSWORD;

export const name = "reins-guard";

export function apply(ctx, { port }) {
  const judge = port ? judgeOnLine : judgeOverAcp;
  const hold = async (call, next) => {
    const refusal = await judge(call);
    return refusal ? { kind: "deny", reason: refusal } : next();
  };
  ctx.on("tools/pre-execute", hold, { prepend: true });

  const added = instructions();
  if (added) {
    ctx.inject(["systemPrompt"], ({ systemPrompt }) => {
      // A section is a template, which braces in the user's text would break. A variable's value is left as it is.
      systemPrompt.variable("reins_instructions", () => added);
      systemPrompt.section({ name: "reins:instructions", order: 1000, text: "{{reins_instructions}}" });
    });
  }

  if (port) {
    demandPassword(port);
    ctx.inject(["agentDefaultModel"], ({ agentDefaultModel }) => {
      // Choosing a session's model would otherwise rewrite the user's settings.yaml.
      agentDefaultModel.saveSelection = async () => {};
      say({ method: "reins/ready" });
    });
  } else {
    ctx.on("tools/result", reportHiddenCall);
  }
  ctx.provide("reinsGuard", {});
}

async function judgeOnLine({ name: tool, arguments: input, agent, callId, parent, signal }) {
  const replaced = tool === "write" ? before(input?.file_path) : undefined;
  // No event names a call that another tool makes.
  const call = parent ? "" : callId;
  const answer = await ask("reins/tool", { thread: agent?.session.id, call, tool, input, before: replaced }, signal);
  return answer?.allowed ? undefined : (answer?.reason ?? "Reins did not allow this tool call.");
}

/** Not through the harness's own approvals, which refuse whatever a subagent asks. */
async function judgeOverAcp(call) {
  const toolCall = { toolCallId: acpId(call), title: call.name, rawInput: call.arguments };
  const options = ["allow_once", "reject_once"].map((kind) => ({ optionId: kind, name: kind, kind }));
  const answer = await ask("session/request_permission", { toolCall, options }, call.signal);
  return answer?.outcome?.optionId === "allow_once" ? undefined : "This tool call was refused.";
}

/** The bridge reports only the calls that the session's own model makes. */
function isHidden({ agent, parent }) {
  return parent !== undefined || agent?.session.header.origin === "subagent";
}

function acpId(call) {
  return isHidden(call) ? `${call.agent?.session.id}/${call.callId}` : call.callId;
}

function reportHiddenCall(call, { isError }) {
  if (!isHidden(call)) return;
  const status = isError ? "failed" : "completed";
  const update = { sessionUpdate: "tool_call_update", toolCallId: acpId(call), status };
  say({ jsonrpc: "2.0", method: "session/update", params: { update } });
}

/** The server has no password of its own, and no place for a check before its routes. */
function demandPassword(port) {
  const expected = Buffer.from(`Bearer ${password}`);
  const emit = Server.prototype.emit;
  Server.prototype.emit = function (event, ...details) {
    const [request] = details;
    if ((event === "request" || event === "upgrade") && request.socket.localPort === port) {
      const given = Buffer.from(request.headers.authorization ?? "");
      if (given.length !== expected.length || !timingSafeEqual(given, expected)) {
        request.socket.on("error", () => {});
        request.socket.end("HTTP/1.1 401 Unauthorized\r\nConnection: close\r\nContent-Length: 0\r\n\r\n");
        return true;
      }
    }
    return emit.call(this, event, ...details);
  };
}
