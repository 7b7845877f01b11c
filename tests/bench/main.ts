// Runs the benchmarks that are named, or all of them. It fails if a target is missed.

import { cpus, loadavg, totalmem } from "node:os";
import { parseArgs } from "node:util";
import { acpx } from "./acpx";
import { agent } from "./agent";
import { ahead } from "./ahead";
import { exporting } from "./export";
import { idle } from "./idle";
import { importing } from "./import";
import { launch } from "./launch";
import { LOAD_MINUTES, load } from "./load";
import { longReply } from "./long-reply";
import { opening } from "./opening";
import { review } from "./review";
import { scaling } from "./scaling";
import { search } from "./search";
import { shortTurn } from "./short-turn";
import { snapshot } from "./snapshot";
import { MINUTES, streaming } from "./streaming";
import { type Benchmark, type Figure, isMet, table } from "./support/figures";
import { team } from "./team";
import { trajectory } from "./trajectory";
import { usageReport } from "./usage-report";

const { values, positionals } = parseArgs({
  args: process.argv.slice(1),
  options: { minutes: { type: "string" } },
  allowPositionals: true,
});
const minutes = values.minutes === undefined ? undefined : Number(values.minutes);
if (minutes !== undefined && !(minutes >= 0.5))
  throw new Error(`--minutes takes a number from 0.5 up, not "${values.minutes}"`);

const BENCHMARKS: Record<string, Benchmark> = {
  "long-reply": longReply,
  "short-turn": shortTurn,
  acpx,
  scaling,
  snapshot,
  agent,
  ahead,
  team,
  usage: usageReport,
  export: exporting,
  import: importing,
  launch,
  opening,
  trajectory,
  review,
  search,
  idle,
  streaming: () => streaming(minutes ?? MINUTES),
  load: () => load(minutes ?? LOAD_MINUTES),
};

const chosen = (positionals.length > 0 ? positionals : Object.keys(BENCHMARKS)).map((name) => {
  const benchmark = BENCHMARKS[name];
  if (!benchmark) throw new Error(`There is no benchmark "${name}", only ${Object.keys(BENCHMARKS).join(", ")}`);
  return benchmark;
});

const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
console.log(`${cpus().length} × ${cpus()[0]?.model}, ${memory}, load ${loadavg()[0]?.toFixed(1)} at the start`);

const figures: Figure[] = [];
for (const benchmark of chosen) {
  for await (const figure of benchmark()) {
    console.error(`${figure.name}: ${figure.basis}`);
    figures.push(figure);
  }
}
console.log(`\n${table(figures)}`);
if (minutes)
  console.log(`\nThe targets are for ${MINUTES} minutes of streaming and ${LOAD_MINUTES} of load, not ${minutes}.`);
if (!figures.every(isMet)) process.exitCode = 1;
