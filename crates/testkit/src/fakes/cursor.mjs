// Cursor's agent, build 2026.10.14, over ACP, as its documents and published probes describe it.

import { readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { AcpAgent, diff, flagValue, MODELS, option, REFUSED, requireArguments, select } from "./acp.mjs";
import { ASK, planWrite, runShell, SHELL, WRITE } from "./core/tools.mjs";
import { isSignedOut, RpcError } from "./core/wire.mjs";

const SETTINGS = join(homedir(), ".cursor/cli-config.json");
const save = (more) => writeFileSync(SETTINGS, JSON.stringify({ ...JSON.parse(readFileSync(SETTINGS)), ...more }));

class Cursor extends AcpAgent {
  folder = ".cursor/acp-sessions";
  handshake = {
    agentCapabilities: { loadSession: true, sessionCapabilities: { list: {} }, promptCapabilities: { image: true } },
    authMethods: [{ id: "cursor_login", name: "Cursor Login" }],
  };
  config = { mode: select("mode", ["agent", "plan", "ask"]), model: select("model", MODELS, flagValue("--model")) };
  permissionOptions = [
    option("allow-once", "allow_once"),
    option("allow-always", "allow_always"),
    option("reject-once", "reject_once"),
  ];

  tools = {
    [SHELL]: this.tool("execute", async ({ command }, toolCallId, update) => {
      const title = `\`${command}\``;
      update({ title, rawInput: { command } });
      if (!(await this.permits({ toolCallId, title, kind: "execute" }))) return REFUSED;
      const { exitCode, stdout, stderr, output } = await runShell(command, { signal: this.signal });
      if (!this.signal.aborted) update({ status: "completed", rawOutput: { exitCode, stdout, stderr } });
      return output;
    }),
    // No edit is put to the user.
    [WRITE]: this.tool("edit", (input, _, update) => {
      const { path, oldText, newText, apply } = planWrite(input);
      update({ title: `Edit \`${path}\``, rawInput: { path }, locations: [{ path }] });
      apply();
      const added = { oldText: "-- /dev/null", newText: `++ b/${path}\n${newText.trimEnd()}` };
      update({ status: "completed", content: [diff({ path, ...(oldText === null ? added : { oldText, newText }) })] });
      return "Wrote the file.";
    }),
    [ASK]: this.tool("other", async ({ questions: [{ question, options }] }, toolCallId) => {
      const choices = options.map(({ label }, index) => ({ id: `option-${index}`, label }));
      const questions = [{ id: "first", prompt: question, options: choices, allowMultiple: false }];
      const { outcome } = await this.peer.request("cursor/ask_question", { toolCallId, questions });
      if (outcome.outcome !== "answered") return `The question was ${outcome.outcome}. ${outcome.reason ?? ""}`;
      const labels = outcome.answers[0].selectedOptionIds.map((id) => choices.find((each) => each.id === id).label);
      return `The user chose ${labels}.`;
    }),
    CreatePlan: this.tool("other", async ({ plan, todos = [] }, toolCallId) => {
      const { outcome } = await this.peer.request("cursor/create_plan", { toolCallId, plan, todos });
      return `The plan was ${outcome.outcome}. ${outcome.reason ?? ""}`;
    }),
    // Its documents call this a notification, but it has an id.
    UpdateTodos: this.tool("other", async ({ todos, merge }, toolCallId) => {
      await this.peer.request("cursor/update_todos", { toolCallId, todos, merge });
      return "Updated.";
    }),
  };

  /** A call starts with no input and never fails. One that is cancelled stays in progress. */
  tool(kind, run) {
    return async ({ id, name, input }) => {
      const toolCallId = `${id}\nfc_0`;
      const update = this.announce(toolCallId, { title: name, kind, rawInput: {} });
      update({ status: "in_progress" });
      const result = await run(input, toolCallId, update);
      if (!this.signal.aborted) update({ status: "completed" });
      return result;
    };
  }

  requireLogin() {
    const advice = { message: "Authentication required. Please run 'agent login' first." };
    if (isSignedOut()) throw new RpcError(-32000, "Authentication required", advice);
  }

  set(id, value) {
    const result = super.set(id, value);
    if (id === "model") save({ model: value });
    return result;
  }

  saveRule({ title }) {
    save({ permissions: { allow: [`Shell(${title})`] } });
  }

  fail({ status, message }) {
    const code = { 401: "unauthenticated", 429: "resource_exhausted" }[status] ?? "unavailable";
    this.say(`\n\nError: RetriableError: [${code}] ${message}`);
    return { stopReason: "end_turn" };
  }
}

requireArguments("2026.10.14-1a2b3c4", "acp");
if (!MODELS.includes(flagValue("--model") ?? MODELS[0])) {
  console.error(`Cannot use this model: ${flagValue("--model")}. Available models: ${MODELS.join(", ")}`);
  process.exit(1);
}
// Closing stdin does not end it.
setInterval(() => {}, 60_000);
await new Cursor().serve();
