// The loop that every fake harness runs: ask the model, run its tools, and go on until it calls none.

import { askModel } from "./model.mjs";

const ignore = () => {};

/**
 * Runs one turn, and resolves to `{cancelled, usage: {input, output}}`. A failure of the model throws a ModelError.
 *
 * `content` is a string or a list of Chat Completions parts. `tools` maps each name that the model is offered to
 * `async ({id, name, input}) => text for the model`. `steering` is a list to which the fake may add contents while
 * the turn runs. `onReply` gets the usage of each reply of the model, before that reply's tools run.
 */
export async function runTurn(thread, content, options) {
  const { model, tools, signal, steering = [], onText = ignore, onThought = ignore, onReply = ignore } = options;
  const usage = { input: 0, output: 0 };
  thread.add({ role: "user", content });
  while (!signal.aborted) {
    for (const words of steering.splice(0)) thread.add({ role: "user", content: words });
    let text = "";
    let calls = [];
    const keep = (delta) => {
      text += delta;
      onText(delta);
    };
    try {
      const { messages } = thread;
      const reply = await askModel({ model, messages, tools: Object.keys(tools), signal, onText: keep, onThought });
      calls = reply.calls;
      usage.input += reply.usage.input;
      usage.output += reply.usage.output;
      onReply(reply.usage);
    } catch (error) {
      if (!signal.aborted) throw error;
    }
    thread.add({ role: "assistant", content: text, tool_calls: calls });
    for (const call of calls) {
      thread.add({ role: "tool", tool_call_id: call.id, content: await tools[call.name](call) });
    }
    if (calls.length === 0 && steering.length === 0) break;
  }
  return { cancelled: signal.aborted, usage };
}
