// `reins usage` over all of the big home, from the start of the process to its exit.

import assert from "node:assert/strict";
import { atDesk } from "./support/desk";
import { median, withQuartiles } from "./support/figures";

const ROUNDS = 11;

export const usageReport = () =>
  atDesk(async function* ({ lab }) {
    const times: number[] = [];
    let turns = 0;
    for (let round = 0; round < ROUNDS; round++) {
      const start = performance.now();
      const printed = await lab.reins("usage", "--json", "--days", "3660", "--by", "model");
      times.push(performance.now() - start);
      turns = JSON.parse(printed).total.turns;
    }
    assert(turns > 10_000, `only ${turns} turns were counted`);
    yield {
      name: "usage of a million events",
      value: median(times),
      unit: "ms",
      target: ["≤", 200],
      basis: `${withQuartiles(times)} for ${turns} turns`,
    };
  });
