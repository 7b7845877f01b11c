// Timelines to order, played by player.mjs.

import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Lab } from "./programs";
import type { Workbench } from "./workbench";

type Step = object | "pause";

/** Makes the player the only harness, and opens the project. The function that it gives sets what is played next. */
export async function withPlayer({ lab, ui }: { lab: Lab; ui: Workbench }) {
  const scene = join(lab.facts.root, "scene.json");
  await lab.reins("harness", "add", "player", "--", process.execPath, join(import.meta.dirname, "player.mjs"), scene);
  await ui.page.reload();
  await ui.openProject(lab.facts.project);
  const play = (steps: Step[]) => {
    writeFileSync(`${scene}.part`, JSON.stringify(steps));
    renameSync(`${scene}.part`, scene);
  };
  return { lab, ui, page: ui.page, pane: ui.pane(), play };
}

let calls = 0;

const call = (kind: string, fields: object) => ({
  sessionUpdate: "tool_call",
  toolCallId: `call ${++calls}`,
  title: kind,
  kind,
  status: "completed",
  ...fields,
});

export const say = (text: string) => ({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });

export const think = (text: string) => ({ ...say(text), sessionUpdate: "agent_thought_chunk" });

export const run = (command: string, output = "", status = "completed") =>
  call("execute", { rawInput: { command }, rawOutput: output, status });

export const read = (path: string) => call("read", { locations: [{ path }] });

export const edit = (path: string, oldText: string | null, newText: string) =>
  call("edit", { content: [{ type: "diff", path, oldText, newText }] });

export const plan = (steps: Record<string, "pending" | "in_progress" | "completed">) => ({
  sessionUpdate: "plan",
  entries: Object.entries(steps).map(([content, status]) => ({ content, status, priority: "medium" })),
});

/** Two items for each number from `first` to `last`: a message of uneven height, and a command. */
export const steps = (first: number, last: number) =>
  Array.from({ length: last - first + 1 }, (_, index) => first + index).flatMap((number) => [
    say(`Step ${number}.${"\n\nAnd more.".repeat(number % 4)}`),
    run(`echo ${number}`, `printed ${number};`),
  ]);
