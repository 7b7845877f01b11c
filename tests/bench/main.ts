// Runs the benchmarks that are named, or all of them. It fails if a target is missed.

import { cpus, loadavg, totalmem } from "node:os";
import { longReply } from "./long-reply";
import { shortTurn } from "./short-turn";
import { type Benchmark, type Figure, isMet, table } from "./support/figures";

const BENCHMARKS: Record<string, Benchmark> = { "long-reply": longReply, "short-turn": shortTurn };

const names = process.argv.length > 1 ? process.argv.slice(1) : Object.keys(BENCHMARKS);
const chosen = names.map((name) => {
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
if (!figures.every(isMet)) process.exitCode = 1;
