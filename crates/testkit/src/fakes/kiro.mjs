// Kiro CLI's v3 engine over ACP, as other hosts describe it.

import { AcpAgent, diff, MODELS, option, REFUSED, requireArguments, select, text } from "./acp.mjs";
import { ASK, planWrite, runShell, SHELL, WRITE } from "./core/tools.mjs";
import { isSignedOut } from "./core/wire.mjs";

const CREDITS_A_TURN = 0.5;

class Kiro extends AcpAgent {
  folder = ".kiro/sessions";
  handshake = {
    agentCapabilities: {
      loadSession: true,
      promptCapabilities: { image: true },
      _meta: { kiro: { extensionMethods: ["_kiro/session/compact"] } },
    },
    authMethods: [],
  };
  config = {
    mode: select("mode", ["vibe", "spec", "plan"]),
    model: select("model", MODELS),
    effortLevel: select(undefined, ["low", "medium", "high"]),
    autopilot: select(undefined, ["on", "off"]),
  };
  permissionOptions = [
    option("accept", "allow_once"),
    option("always-accept", "allow_always"),
    option("reject", "reject_once"),
  ];
  /** The files that this turn has written. */
  written = [];
  extensions = {
    "_kiro/session/compact": () => {
      this.thread.compact();
      this.inform("summarization_completed");
      return { success: true };
    },
  };

  tools = {
    [SHELL]: ({ id, input: { command } }) => {
      const call = { title: "Run Command", kind: "execute", rawInput: { command } };
      return this.guarded(id, call, { capability: "shell", resource: command }, async () => {
        const { output, exitCode } = await runShell(command, { signal: this.signal });
        return { message: `Output:\n${output}\n\nExit Code: ${exitCode}` };
      });
    },
    [WRITE]: ({ id, input }) => {
      const write = planWrite(input);
      const { path, newText } = write;
      const call = { title: "Write File", kind: "edit", rawInput: { path, text: newText }, locations: [{ path }] };
      return this.guarded(id, call, { capability: "fs_write", resource: path }, () => {
        write.apply();
        this.written.push({ path });
        return { message: `Created the ${path} file.`, content: [diff(write)] };
      });
    },
    [ASK]: async ({ id, input: { questions } }) => {
      if (!this.client._meta?.kiro?.userInput) return "Nobody is there to ask.";
      const [{ question, options }] = questions;
      const update = this.announce(id, { title: question, kind: "other" });
      const titles = options.map(({ label, description }) => ({ title: label, description }));
      const params = { sessionId: this.thread.id, toolCallId: id, question, options: titles };
      const { action, answer } = await this.peer.request("_kiro/userInput", params);
      update({ status: "completed" });
      return action === "answered" ? answer : "The user dismissed the question.";
    },
  };

  async guarded(id, call, consent, run) {
    const update = this.announce(id, call);
    if (this.config.autopilot.current === "off") {
      update({ status: "waiting_on_user" });
      if (!(await this.permits({ toolCallId: id, title: call.title }, { _meta: { kiro: { consent } } }))) {
        update({ status: "failed", rawOutput: { message: REFUSED } });
        return REFUSED;
      }
    }
    const { message, content = [text(message)] } = await run();
    update({ status: "completed", content, rawOutput: { message } });
    return message;
  }

  inform(kind, fields) {
    this.update("session_info_update", { _meta: { kiro: { kind, ...fields } } });
  }

  charge(more) {
    this.inform("turn_completion", { promptTurnSummaries: [{ unit: "credit", usage: CREDITS_A_TURN }], ...more });
  }

  /** Old turns come again with what they cost, and may still be coming after the reply. */
  replay() {
    setImmediate(() => {
      for (const { role, content } of this.thread.messages) {
        if (role !== "assistant" || !content) continue;
        this.say(content, undefined, { _meta: { kiro: { replay: true } } });
        this.charge({ replay: true });
      }
    });
  }

  async finish(result) {
    const files = this.written.splice(0);
    if (files.length > 0 && this.config.autopilot.current === "off" && !this.signal.aborted) {
      const review = { toolCallId: `review-${this.thread.messages.length}`, title: "Review changes" };
      await this.permits(review, { _meta: { kiro: { type: "turn_approval", files } } });
    }
    this.inform("context_usage", { usagePercentage: 1.4 });
    this.charge();
    return result;
  }
}

requireArguments("kiro-cli 3.0.0", "acp", "--agent-engine", "v3", "--auth-method", "cli");
if (isSignedOut()) {
  console.error("error: You are not logged in, please log in with kiro-cli login");
  process.exit(1);
}
await new Kiro().serve();
process.exit(0);
