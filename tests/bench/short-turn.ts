// How much longer a one-line turn takes through `reins run` than with the harness alone.

import assert from "node:assert/strict";
import { type Lab, script } from "../journeys/support/programs";
import { driveDirectly, HARNESSES, type Harness } from "./support/direct";
import { type Figure, median, withQuartiles } from "./support/figures";
import { inLab } from "./support/lab";

const REPLY = "Hello there.";
const PROMPT = script({ text: REPLY });
const PAIRS = 41;
/** The first turns make the harness's own files and the database. */
const WARM_UP_PAIRS = 2;

export async function* shortTurn(): AsyncIterable<Figure> {
  for (const harness of HARNESSES) {
    const { reins, direct } = await inLab(harness.id, (lab) => timePairs(lab, harness));
    yield {
      name: `${harness.name}: one-line turn, added time`,
      value: median(reins) - median(direct),
      unit: "ms",
      target: ["≤", 50],
      basis: `reins ${withQuartiles(reins)}, direct ${withQuartiles(direct)}`,
    };
  }
}

/** Each is timed from the start of its process to its exit. */
async function timePairs(lab: Lab, harness: Harness) {
  const turns = {
    reins: async () => (await lab.reins("run", "--harness", harness.id, PROMPT)).trimEnd(),
    direct: async () => (await driveDirectly(lab, harness, PROMPT)).reply,
  };
  const times: Record<keyof typeof turns, number[]> = { reins: [], direct: [] };
  for (let pair = -WARM_UP_PAIRS; pair < PAIRS; pair++) {
    for (const way of pair % 2 ? (["reins", "direct"] as const) : (["direct", "reins"] as const)) {
      const start = performance.now();
      const reply = await turns[way]();
      if (pair >= 0) times[way].push(performance.now() - start);
      assert.equal(reply, REPLY);
    }
  }
  return times;
}
