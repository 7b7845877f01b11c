// CodeBuddy 2.148 over ACP, as its documents and other hosts describe it.

import { AcpAgent, MODELS, option, REFUSED, requireArguments, select, text } from "./acp.mjs";
import { Thread } from "./core/threads.mjs";
import { ASK, planWrite, runShell, SHELL, SUBAGENT, WRITE } from "./core/tools.mjs";
import { isSignedOut } from "./core/wire.mjs";

const MODES = ["default", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions", "fullAccess", "delegate"];
const CREDITS_A_REPLY = 0.25;

class CodeBuddy extends AcpAgent {
  folder = ".codebuddy/projects";
  handshake = {
    agentCapabilities: { loadSession: true, promptCapabilities: { image: true, embeddedContext: true } },
    authMethods: ["iOA", "external", "internal", "selfhosted"].map((id) => ({ id, name: id })),
  };
  config = {
    // As it is for a user who has made that their default.
    mode: select("mode", MODES, "bypassPermissions"),
    model: select("model", MODELS),
    thought_level: select("thought_level", ["low", "high"]),
  };
  permissionOptions = [
    option("allow_always", "allow_always"),
    option("allow", "allow_once"),
    option("reject", "reject_once"),
  ];
  tools = this.toolsUnder(undefined);
  /** What settles each open question, by its call's id. */
  questions = new Map();
  extensions = {
    "_codebuddy.ai/resolveInterruption": ({ sessionId, toolCallId, decision, answers }) => {
      const settle = sessionId === this.thread.id ? this.questions.get(toolCallId) : undefined;
      settle?.(decision === "allow" ? `The user answered: ${answers.q_0}` : REFUSED);
      return { resolved: this.questions.delete(toolCallId) };
    },
  };

  /** `parent` is the call that started a subagent. */
  toolsUnder(parent) {
    const tool = (kind, run) => async (call) => {
      const _meta = { "codebuddy.ai/toolName": call.name, "codebuddy.ai/parentToolCallId": parent };
      // It is announced again as its arguments stream in.
      this.announce(call.id, { title: call.name, kind, rawInput: {}, _meta });
      const update = this.announce(call.id, { title: call.name, kind, rawInput: call.input, _meta });
      const result = await run(call, { toolCallId: call.id, rawInput: call.input, _meta });
      const status = result === REFUSED ? "failed" : "completed";
      update({ status, content: [text(result)], rawOutput: { type: "text", text: result }, _meta });
      return result;
    };
    const guarded = (run) => async (call, toolCall) =>
      this.config.mode.current !== "default" || (await this.permits(toolCall)) ? run(call.input) : REFUSED;
    return {
      [SHELL]: tool(
        "execute",
        guarded((input) => this.shell(input)),
      ),
      [WRITE]: tool(
        "edit",
        guarded((input) => this.write(input)),
      ),
      [ASK]: tool("other", (_, toolCall) => this.ask(toolCall)),
      [SUBAGENT]: tool("other", (call) => this.delegate(call)),
    };
  }

  async shell({ command }) {
    const { stdout, stderr, exitCode } = await runShell(command, { signal: this.signal });
    const [out, errors] = [stdout, stderr].map((stream) => stream || "(empty)");
    return `Command: ${command}\nStdout: ${out}\nStderr: ${errors}\nExit Code: ${exitCode}\nSignal: (none)`;
  }

  write(input) {
    const write = planWrite(input);
    write.apply();
    return `Successfully wrote to ${write.path}`;
  }

  /** The answer to the permission request itself only dismisses the question. */
  ask(toolCall) {
    return new Promise((settle) => {
      this.questions.set(toolCall.toolCallId, settle);
      this.permits(toolCall).then(() => this.questions.delete(toolCall.toolCallId) && settle(REFUSED));
    });
  }

  async delegate({ id, input }) {
    const child = new Thread(`${this.folder}/${this.thread.id}/subagents`);
    const onText = (words) => this.say(words, undefined, { _meta: { "codebuddy.ai/parentToolCallId": id } });
    await this.turn(child, input.prompt, { tools: this.toolsUnder(id), onText });
    return child.messages.at(-1).content;
  }

  /** A session opens with no login. The prompt then fails. */
  requireLogin() {}

  cancel() {
    this.isStuck ||= this.running !== undefined;
    super.cancel();
  }

  prompt(params) {
    if (isSignedOut()) return this.fail({ status: 401, message: "Please use /login command to sign in" });
    return this.isStuck ? { stopReason: "cancelled" } : super.prompt(params);
  }

  replied({ input, output }) {
    const context = { used: input, size: 200_000 };
    const usage = { prompt_tokens: input, completion_tokens: output, credit: CREDITS_A_REPLY };
    this.update("usage_update", { ...context, _meta: { usage } });
    this.update("usage_update", { ...context, _meta: { "codebuddy.ai/usageByCategory": { conversation: input } } });
  }

  fail({ status, message }) {
    const known = { 401: [-32000, "Authentication required", "auth"], 429: [-32003, "Quota exceeded", "quota"] };
    const [code, summary, category] = known[status] ?? [-32603, "Internal error"];
    const error = { code, message: summary, data: { details: message, statusCode: status, category } };
    return { stopReason: "refusal", _meta: { "codebuddy.ai/errorMessage": JSON.stringify(error) } };
  }
}

requireArguments("2.148.0", "--acp");
await new CodeBuddy().serve();
process.exit(0);
