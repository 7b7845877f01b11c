// Trae's CLI 2.0 over ACP. No source shows its tool calls, so they have the protocol's plain form.

import { relative } from "node:path";
import { AcpAgent, diff, MODELS, option, REFUSED, requireArguments, select, text } from "./acp.mjs";
import { planWrite, runShell, SHELL, WRITE } from "./core/tools.mjs";

class Trae extends AcpAgent {
  folder = ".trae/cli/sessions";
  handshake = {
    agentCapabilities: {
      loadSession: true,
      sessionCapabilities: { list: {}, fork: {}, resume: {}, close: {} },
      promptCapabilities: { image: true },
    },
  };
  config = {
    model: select("model", MODELS),
    mode: select("mode", ["default", "plan", "auto", "bypass_permissions"]),
    collaboration_mode: select(undefined, ["default", "plan"]),
    reasoning_effort: select(undefined, ["low", "medium", "high"]),
  };
  permissionOptions = [option("approved", "allow_once"), option("abort", "reject_once")];

  // Its default mode asks only about leaving the workspace.
  tools = {
    [SHELL]: async ({ id, input }) => {
      const update = this.announce(id, { title: input.command, kind: "execute", rawInput: input });
      const { output, exitCode } = await runShell(input.command, { signal: this.signal });
      const status = exitCode === 0 ? "completed" : "failed";
      update({ status, content: [text(output)], rawOutput: { exit_code: exitCode } });
      return output;
    },
    [WRITE]: async ({ id, input }) => {
      const write = planWrite(input);
      const update = this.announce(id, { title: `Edit ${write.path}`, kind: "edit", content: [diff(write)] });
      const isAllowed = !relative(".", write.path).startsWith("..") || (await this.permits({ toolCallId: id }));
      if (isAllowed) write.apply();
      update({ status: isAllowed ? "completed" : "failed" });
      return isAllowed ? "Success." : REFUSED;
    },
  };

  replied({ input, output }) {
    this.update("usage_update", { used: input + output, size: 200_000 });
  }

  finish(result, { input, output }) {
    return { ...result, usage: { inputTokens: input, outputTokens: output } };
  }
}

requireArguments("traecli 0.216.0", "acp", "serve");
await new Trae().serve();
process.exit(0);
