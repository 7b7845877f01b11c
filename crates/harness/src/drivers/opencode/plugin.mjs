// Holds each of OpenCode's tool calls until Reins has judged it. OpenCode's own rules then apply as usual.

import { ask, before, instructions, say } from "../guard/line.mjs";

export default {
  id: "reins-guard",
  async server() {
    const added = instructions();
    say({ method: "reins/ready" });
    return {
      // A file in its `instructions` is named in the prompt, so each new process would cost the model's cache.
      async "experimental.chat.system.transform"(_, { system }) {
        if (added) system.push([system.pop(), added].filter(Boolean).join("\n\n"));
      },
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
