// Holds each of OpenCode's tool calls until Reins has judged it. OpenCode's own rules then apply as usual.

import { ask, before, say } from "../guard/line.mjs";

export default {
  id: "reins-guard",
  async server() {
    say({ method: "reins/ready" });
    return {
      async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
        const replaced = tool === "write" ? before(args?.filePath) : undefined;
        const held = { thread: sessionID, call: callID, tool, input: args, before: replaced };
        const answer = await ask("reins/tool", held);
        if (!answer?.allowed) throw new Error(answer?.reason ?? "Reins did not allow this tool call.");
      },
      // A command must not get the password, and an OpenCode that it starts has no Reins to ask.
      async "shell.env"(_, { env }) {
        for (const name of process.env.REINS_GUARD_HIDES.split(" ")) env[name] = undefined;
      },
    };
  },
};
