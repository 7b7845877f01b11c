// Each main operation at its usual size and at ten times that, against what its job allows.

import { execFileSync } from "node:child_process";
import { Lab } from "../../journeys/support/programs";
import { type Figure, median } from "../support/figures";
import { FEATURES } from "./features";
import { FILES } from "./files";
import { READING, RESIZING, WORKING } from "./sessions";
import { type Operation, World } from "./world";

const ROUNDS = 21;
const MOST = { constant: 2, linear: 12 };

export async function* scaling(): AsyncIterable<Figure> {
  const labs = await Promise.all([Lab.open([]), Lab.open([])]);
  try {
    const worlds = await Promise.all([World.open(labs[0], 1), World.open(labs[1], 10)]);
    // Else the disk would still be taking the homes during the measurement.
    execFileSync("sync", ["--file-system", labs[0].facts.root]);
    for (const operation of [...READING, ...WORKING, ...FEATURES, ...FILES, ...RESIZING]) {
      yield await compare(operation, worlds);
    }
    for (const { socket } of worlds) socket.close();
  } finally {
    await Promise.all(labs.map((lab) => lab.close()));
  }
}

async function compare({ name, against, job, rounds, prepare }: Operation, worlds: [World, World]): Promise<Figure> {
  const side = async (world: World) => ({ run: await prepare(world), times: [] as number[] });
  const [usual, big] = [await side(worlds[0]), await side(worlds[1])];
  for (let round = rounds ? 0 : -1; round < (rounds ?? ROUNDS); round++) {
    for (const { run, times } of round % 2 ? [big, usual] : [usual, big]) {
      const start = performance.now();
      await run(round);
      if (round >= 0) times.push(performance.now() - start);
    }
  }
  return {
    name: `${name}, with ten times the ${against}`,
    value: median(big.times) / median(usual.times),
    unit: "×",
    target: ["≤", MOST[job]],
    basis: `${median(big.times).toFixed(1)} ms to ${median(usual.times).toFixed(1)} ms`,
  };
}
