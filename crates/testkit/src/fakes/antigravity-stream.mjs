// `agy --input-format stream-json`, which has no way to ask.

import { flagValue, MODELS } from "./acp.mjs";
import { runTurn } from "./core/agent.mjs";
import { ModelError } from "./core/model.mjs";
import { Thread } from "./core/threads.mjs";
import { planWrite, runShell, SHELL, WRITE } from "./core/tools.mjs";
import { readLines, writeLine } from "./core/wire.mjs";

const tokens = ({ input, output }) => ({ input_tokens: input, output_tokens: output, total_tokens: input + output });

/** Plays a turn for each line of stdin. */
export async function serveStream(folder) {
  if (flagValue("--input-format") !== "stream-json" || flagValue("--output-format") !== "stream-json") {
    console.error("Error: a terminal is needed");
    process.exit(2);
  }
  const wanted = flagValue("--conversation");
  const found = wanted && Thread.load(folder, wanted);
  if (wanted && !found) console.error(`warning: conversation "${wanted}" not found`);
  const thread = found || new Thread(folder);

  let turns = Promise.resolve();
  let lines = 0;
  await readLines(({ message }) => {
    if (lines++ === 0) {
      console.log("Starting the language server...");
      writeLine({ event: "init", conversation_id: thread.id, init: { cwd: process.cwd(), tools: [] } });
    }
    turns = turns.then(() => play(thread, message.content));
  });
}

async function play(thread, content) {
  const { signal } = new AbortController();
  const denied = [];
  const step = (step_type, state, fields) => {
    const step_update = { conversation_id: thread.id, step_index: thread.messages.length, state, step_type, ...fields };
    writeLine({ event: "step_update", step_update });
  };
  const tool = async (name, parameters, run) => {
    const report = (state, more) => step("tool", state, { tool_name: name, tool_info: { name, parameters, ...more } });
    report("ACTIVE");
    if (name === "run_command" && !process.argv.includes("--dangerously-skip-permissions")) {
      denied.push({ action: "command", display_name: "RunCommand" });
      report("ERROR", { error: { type: "TOOL_ERROR", message: "permission check failed" } });
      return "permission check failed";
    }
    const output = await run();
    report("DONE", { output });
    return output;
  };
  const tools = {
    [SHELL]: ({ input: { command } }) =>
      tool("run_command", { CommandLine: command }, async () => (await runShell(command, { signal })).output),
    [WRITE]: ({ input }) => {
      const { path, newText, apply } = planWrite(input);
      return tool("write_to_file", { TargetFile: path, CodeContent: newText }, () => apply() ?? "");
    },
  };

  step("user_input", "DONE");
  let outcome = { status: "SUCCESS", denied_actions: denied };
  try {
    await runTurn(thread, content, {
      model: flagValue("--model") ?? MODELS[0],
      tools,
      signal,
      onText: (text_delta) => step("agent_response", "ACTIVE", { text_delta }),
      onReply: (usage) => step("agent_response", "DONE", { usage: tokens(usage) }),
    });
  } catch (error) {
    if (!(error instanceof ModelError)) throw error;
    const cause = error.status ? `(code ${error.status}): ${error.message}` : error.message;
    console.error(`AGY_ERROR: ${JSON.stringify({ short_error: cause, retryable: false })}`);
    outcome = { status: "ERROR", error: cause };
    process.exitCode = 3;
  }
  // These counts cover the whole conversation, over every process.
  const replies = thread.messages.filter(({ role }) => role === "assistant").length;
  const usage = tokens({ input: 100 * replies, output: 20 * replies });
  writeLine({ event: "result", result: { conversation_id: thread.id, response: "", usage, ...outcome } });
}
