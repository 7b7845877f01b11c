// Qoder 1.1.52 over ACP. Its handshake is the real one's, and the rest is read from its package.

import { AcpAgent, diff, MODELS, option, REFUSED, requireArguments, select, text } from "./acp.mjs";
import { ASK, planWrite, runShell, SHELL, WRITE } from "./core/tools.mjs";
import { RpcError } from "./core/wire.mjs";

class Qoder extends AcpAgent {
  folder = ".qoder/projects";
  handshake = {
    agentInfo: { name: "qoder-cli", title: "Qoder CLI", version: "1.1.52" },
    authMethods: [{ id: "qodercli-login", name: "Use qodercli login" }],
    agentCapabilities: {
      _meta: { qoder: { promptQueueing: true } },
      loadSession: true,
      sessionCapabilities: { additionalDirectories: {}, close: {}, delete: {}, fork: {}, list: {}, resume: {} },
      promptCapabilities: { image: true, embeddedContext: true },
    },
  };
  config = {
    // As it is for a user who has made that their default.
    mode: select("mode", ["default", "acceptEdits", "auto", "dontAsk", "yolo"], "yolo"),
    model: select("model", MODELS),
    reasoning_effort: select("model", ["low", "high"]),
  };
  permissionOptions = [
    option("proceed_always_and_save", "allow_always"),
    option("proceed_once", "allow_once"),
    option("cancel", "reject_once"),
  ];

  tools = {
    [SHELL]: (call) => {
      const { command } = call.input;
      return this.guarded(call, { title: command, kind: "execute", content: [text(command)] }, async () => {
        const { output, exitCode } = await runShell(command, { signal: this.signal });
        return exitCode === 0 ? ["completed", output] : ["failed", `Exit code ${exitCode}\n${output}`];
      });
    },
    [WRITE]: (call) => {
      const write = planWrite(call.input);
      const shown = { title: `Write ${write.path}`, kind: "edit", content: [diff(write)] };
      return this.guarded(call, shown, () => {
        write.apply();
        return ["completed", `File created successfully at: ${write.path}`];
      });
    },
    [ASK]: async (call) => {
      const [{ question, header, options }] = call.input.questions;
      const end = this.begin(call, { title: "Ask user", kind: "other", content: [text(JSON.stringify(call.input))] });
      if (!this.client.elicitation?.form) return end("failed", REFUSED);
      const description = [question, ...options.map((each) => `${each.label}: ${each.description}`)].join("\n");
      const oneOf = options.map(({ label }) => ({ const: label, title: label }));
      const { action, content } = await this.peer.request("elicitation/create", {
        mode: "form",
        sessionId: this.thread.id,
        toolCallId: call.id,
        message: "Answer questions",
        requestedSchema: { type: "object", properties: { q0: { type: "string", title: header, description, oneOf } } },
        _meta: { qoder: { toolName: ASK } },
      });
      return action === "accept" ? end("completed", `The user answered: ${content.q0}`) : end("failed", REFUSED);
    },
  };

  /** Returns what ends the call. */
  begin({ id, name, input }, shown) {
    const update = this.announce(id, { ...shown, rawInput: input, _meta: { qoder: { toolName: name } } });
    return (status, rawOutput) => {
      update({ status, content: [text(`\`\`\`\n${rawOutput.trimEnd()}\n\`\`\``)], rawOutput });
      return rawOutput;
    };
  }

  async guarded(call, shown, run) {
    const end = this.begin(call, shown);
    const asked = { toolCallId: call.id, ...shown, rawInput: call.input, _meta: { qoder: { toolName: call.name } } };
    const isAllowed = this.config.mode.current !== "default" || (await this.permits(asked));
    return isAllowed ? end(...(await run())) : end("failed", REFUSED);
  }

  finish(result) {
    return { ...result, usage: { inputTokens: 0, outputTokens: 0, totalTokens: 0 } };
  }

  /** The code is the HTTP status. A failure that has none is also said as text. */
  fail({ status, message }) {
    if (!status) this.say(`[Error] ${message}`);
    throw new RpcError(status ?? 500, message);
  }
}

requireArguments("1.1.52", "--acp");
await new Qoder().serve();
process.exit(0);
