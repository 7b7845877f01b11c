// How much sooner a first prompt is answered when its harness was started during the typing, and what that holds.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import type { Lab } from "../journeys/support/programs";
import { workingIn } from "../window/support/processes";
import { type Figure, median, megabytes, withQuartiles } from "./support/figures";
import { inLab } from "./support/lab";
import { Socket } from "./support/socket";
import { memoryOf } from "./support/usage";

const HARNESSES = ["codex", "claude", "cline", "opencode", "pi"];
const PAIRS = 3;
const TYPING_MS = 4000;

export async function* ahead(): AsyncIterable<Figure> {
  for (const harness of HARNESSES) {
    const { cold, warm, held } = await inLab(harness, (lab) => timePairs(lab, harness));
    yield {
      name: `${harness}: first reply, started ahead`,
      value: median(warm) / median(cold),
      unit: "×",
      target: ["<", 1],
      basis: `ahead ${withQuartiles(warm)}, cold ${withQuartiles(cold)}; it holds ${megabytes(median(held))}`,
    };
  }
}

async function timePairs(lab: Lab, harness: string) {
  const { project: cwd } = lab.facts;
  const config = { harness, account: null, model: null, effort: null, access: "ask", plan: false };
  const found = { cold: [] as number[], warm: [] as number[], held: [] as number[] };
  // It makes the harness's own files.
  await lab.reins("run", "--harness", harness, "Hello");
  await lab.serve();
  const kernel = await Socket.open(lab.url);
  const own = workingIn(cwd);

  for (let round = 0; round < 2 * PAIRS; round++) {
    const warm = round % 2 === 1;
    if (warm) await kernel.call("session_prepare_new", { cwd, config });
    await sleep(TYPING_MS);
    if (warm) found.held.push(memoryOf(workingIn(cwd).filter((pid) => !own.includes(pid))));

    const start = performance.now();
    const { id: session } = await kernel.call<{ id: string }>("session_create", { cwd, config });
    await kernel.call("session_send", { session, prompt: { text: "Hello", images: [], pastes: [], chips: [] } });
    const status = await kernel.first("session_watch", { session, after: 0 }, (updates: Update[]) =>
      updates.find(({ event }) => event.type === "turn_ended"),
    );
    found[warm ? "warm" : "cold"].push(performance.now() - start);
    assert.equal(status.event.status, "completed");
    // Deleting ends its harness.
    await kernel.call("session_mark", { session, mark: "deleted", on: true });
  }
  kernel.close();
  return found;
}

interface Update {
  event: { type: string; status?: string };
}
