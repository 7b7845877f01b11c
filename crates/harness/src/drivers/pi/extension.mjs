// Reins loads this into Pi and Oh My Pi. It decides nothing: each tool call waits in a dialog, and runs only if Reins
// answers "allow". With any other answer, no answer, an error or nobody to ask, the call is blocked.

import { readFileSync } from "node:fs";

const NO_ANSWER = "Reins did not allow this call.";

// Reins writes the bridge's tools in here, and the path of the thread's instructions.
const GIVEN = { tools: [] };

const text = (description) => ({ type: "string", description });
const object = (properties, required) => ({ type: "object", properties, required });

const OPTION = object({ label: text("A few words"), description: text("What choosing it means") }, ["label"]);
const QUESTION = object(
  {
    question: text("The whole question"),
    header: text("Its topic, in a word or two"),
    options: { type: "array", items: OPTION },
    multiple: { type: "boolean", description: "Whether several options may be chosen" },
  },
  ["question"],
);

// Oh My Pi's subagents share this module, and have no dialogs of their own.
let dialogs;

/** Without the signal, an abort would wait for the answer. */
async function askReins(kind, body, context, signal) {
  if (context.hasUI) dialogs = context.ui;
  return await dialogs?.input(`reins:${kind} ${JSON.stringify(body)}`, "", { signal });
}

export default function reins(pi) {
  pi.on("tool_call", async (event, context) => {
    const subagent = context.hasUI ? undefined : context.sessionManager.getSessionFile();
    const call = { id: event.toolCallId, name: event.toolName, input: event.input, subagent };
    const answer = await askReins("call", call, context, context.signal);
    return answer === "allow" ? undefined : { block: true, reason: answer || NO_ANSWER };
  });

  pi.registerTool({
    name: "reins_ask",
    label: "Ask",
    description: "Ask the user when you need a decision or a fact. They may also answer in their own words.",
    parameters: object({ questions: { type: "array", minItems: 1, items: QUESTION } }, ["questions"]),
    // Oh My Pi would otherwise leave it out of the model's list.
    loadMode: "essential",
    async execute(id, input, signal, _update, context) {
      const answer = await askReins("ask", { id, input }, context, signal);
      return { content: [{ type: "text", text: answer || "The user did not answer." }], details: {} };
    },
  });

  // Not `--append-system-prompt`, which would take the place of the user's APPEND_SYSTEM.md.
  if (GIVEN.instructions) {
    const added = readFileSync(GIVEN.instructions, "utf8");
    pi.on("before_agent_start", ({ systemPrompt: own }) => ({
      systemPrompt: Array.isArray(own) ? [...own, added] : `${own}\n\n${added}`,
    }));
  }

  for (const tool of GIVEN.tools) {
    pi.registerTool({
      ...tool,
      loadMode: "essential",
      async execute(id, input, signal, _update, context) {
        const answer = await askReins("bridge", { id, name: tool.label, input }, context, signal);
        const { content, isError } = JSON.parse(answer || "{}");
        if (!content || isError) throw new Error(content?.[0]?.text ?? "Reins did not answer.");
        return { content, details: {} };
      },
    });
  }

  // RPC messages have no ids, and its own `fork` can only cut before a prompt.
  pi.on("agent_end", (_event, context) => {
    if (context.hasUI) context.ui.setStatus?.("reins:point", context.sessionManager.getLeafId?.() ?? undefined);
  });

  pi.registerCommand("reins-fork", {
    description: "Goes on in a copy of the conversation that ends with this entry",
    async handler(entry, context) {
      await context.fork(entry, { position: "at" });
    },
  });

  // It comes last, because Reins takes it as the proof that the rest is in place.
  pi.registerCommand("reins-context", {
    description: "Gives the model words that the user did not type",
    async handler(json) {
      await pi.sendMessage({ customType: "reins-context", content: JSON.parse(json), display: false });
    },
  });
}
