// Antigravity's `agy`, as its changelog and other hosts describe it. A file in the home folder makes it an older one.

import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { AcpAgent, diff, MODELS, option, parts, REFUSED, select } from "./acp.mjs";
import { serveStream } from "./antigravity-stream.mjs";
import { ASK, planWrite, runShell, SHELL, WRITE } from "./core/tools.mjs";
import { isSignedOut } from "./core/wire.mjs";

const FOLDER = ".gemini/antigravity-cli/conversations";
const VERSION_FILE = join(homedir(), "agy-version");
const version = existsSync(VERSION_FILE) ? readFileSync(VERSION_FILE, "utf8") : "1.5.10";

class Antigravity extends AcpAgent {
  folder = FOLDER;
  handshake = {
    agentInfo: { name: "Antigravity ACP Server", version },
    agentCapabilities: {
      loadSession: true,
      sessionCapabilities: { resume: {}, list: {}, close: {} },
      promptCapabilities: { image: true, embeddedContext: true },
    },
  };
  config = {
    model: select("model", MODELS),
    thought_level: select("thought_level", ["low", "medium", "high"], "medium"),
    mode: select("mode", ["default", "accept-edits", "auto", "plan"], "accept-edits"),
  };
  permissionOptions = [option("allow", "allow_once"), option("deny", "reject_once")];

  tools = {
    [SHELL]: ({ id, input: { command, ...more } }) => {
      const rawInput = { CommandLine: command, Cwd: process.cwd(), ...more };
      // One that leaves the sandbox asks a second time.
      const asks = more.BypassSandbox ? 2 : 1;
      return this.guarded(
        id,
        { name: "run_command", title: "Run command", kind: "execute", rawInput },
        asks,
        async () => {
          const { output, exitCode } = await runShell(command, { signal: this.signal });
          return { combinedOutput: output, exitCode };
        },
      );
    },
    [WRITE]: ({ id, input }) => {
      const write = planWrite(input);
      const rawInput = { TargetFile: write.path, CodeContent: write.newText };
      const call = { name: "write_file", title: "Write file", kind: "edit", rawInput, content: [diff(write)] };
      return this.guarded(id, call, this.config.mode.current === "default" ? 1 : 0, () => write.apply() ?? "");
    },
    [ASK]: async ({ id, input: { questions } }) => {
      if (!this.client.elicitation?.form) return "The question was skipped.";
      const [{ question, options }] = questions;
      const update = this.announce(id, { name: "ask_question", title: "Ask question", kind: "other" });
      const properties = {
        q0: { type: "string", title: question, oneOf: options.map(({ label }) => ({ const: label, title: label })) },
        q0_other: { type: "string", title: "Other" },
      };
      const form = { mode: "form", message: question, requestedSchema: { type: "object", properties } };
      const reply = await this.peer.request("elicitation/create", {
        sessionId: this.thread.id,
        toolCallId: id,
        ...form,
      });
      update({ status: "completed" });
      const { q0, q0_other } = reply.content ?? {};
      return q0_other ?? options.find(({ label }) => label === q0)?.label ?? "The user gave no answer.";
    },
  };

  async guarded(toolCallId, call, asks, run) {
    const update = this.announce(toolCallId, call);
    for (let asked = 0; asked < asks; asked++) {
      if (!(await this.permits({ toolCallId, ...call }))) {
        update({ status: "failed", rawOutput: REFUSED });
        // A refusal ends the prompt.
        this.cancel();
        return REFUSED;
      }
    }
    const rawOutput = await run();
    update({ status: "completed", rawOutput });
    return JSON.stringify(rawOutput);
  }

  /** A second prompt steers the running one, and both end together. */
  prompt(params) {
    if (this.running) this.steering.push(parts(params.prompt));
    else this.result = super.prompt(params);
    return this.result;
  }

  replied({ input, output }) {
    this.update("usage_update", { used: input + output, size: 1_048_576 });
  }

  /** The counts are the prompt's own. */
  finish(result, { input, output }) {
    return { ...result, usage: { inputTokens: input, outputTokens: output, totalTokens: input + output } };
  }

  fail({ status, message }) {
    const name = { 401: "UNAUTHENTICATED", 429: "RESOURCE_EXHAUSTED" }[status] ?? "UNKNOWN";
    this.say(`\n⚠ ${status ? `${name} (code ${status})` : "agent executor error"}: ${message}\n`);
    return { stopReason: "end_turn" };
  }
}

const command = process.argv[2];
if (command === "--version") {
  console.log(version);
} else if (command === "models" && isSignedOut()) {
  console.error("Error: Please sign in to view available models.");
  process.exit(1);
} else if (command === "models") {
  console.log(["Fetching available models...", ...MODELS.map((slug) => `${slug}\t${slug.toUpperCase()}`)].join("\n"));
} else if (command === "acp" && !existsSync(VERSION_FILE)) {
  await new Antigravity().serve();
  process.exit(0);
} else {
  await serveStream(FOLDER);
}
