// Asks the lab's scripted model for one reply, over OpenAI's Chat Completions.

import { request } from "node:http";

/** With no `status`, the connection broke. */
export class ModelError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** Resolves to `{calls: [{id, name, input}], usage: {input, output}}`. The text comes through `onText`. */
export async function askModel({ model, messages, tools, signal, onText, onThought }) {
  const offered = tools.map((name) => ({ type: "function", function: { name, parameters: { type: "object" } } }));
  const reply = { calls: [], usage: { input: 0, output: 0 } };
  try {
    const response = await post({ model, messages, tools: offered, stream: true }, signal);
    if (response.statusCode !== 200) {
      throw new ModelError(JSON.parse((await response.toArray()).join("")).error.message, response.statusCode);
    }
    for await (const { choices, usage } of events(response)) {
      const { content, reasoning_content: thought, tool_calls: calls = [] } = choices[0].delta;
      if (thought) onThought(thought);
      if (content) onText(content);
      for (const call of calls) {
        reply.calls.push({ id: call.id, name: call.function.name, input: JSON.parse(call.function.arguments) });
      }
      if (usage) reply.usage = { input: usage.prompt_tokens, output: usage.completion_tokens };
    }
  } catch (error) {
    throw error.code === "ECONNRESET" ? new ModelError("read ECONNRESET") : error;
  }
  return reply;
}

function post(body, signal) {
  return new Promise((resolve, reject) => {
    const options = { method: "POST", signal, agent: false };
    request(`${process.env.MODEL_URL}/v1/chat/completions`, options, (response) =>
      resolve(response.setEncoding("utf8")),
    )
      .on("error", reject)
      .end(JSON.stringify(body));
  });
}

async function* events(response) {
  let rest = "";
  for await (const text of response) {
    const frames = (rest + text).split("\n\n");
    rest = frames.pop();
    yield* frames.filter((frame) => frame !== "data: [DONE]").map((frame) => JSON.parse(frame.slice("data: ".length)));
  }
}
