// What a reply of 300,000 deltas costs `reins`: CPU, disk and memory.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { binary, type Lab, script } from "../journeys/support/programs";
import { driveDirectly, HARNESSES, type Harness } from "./support/direct";
import { type Figure, MEGABYTE, median, megabytes, milliseconds } from "./support/figures";
import { inLab } from "./support/lab";
import { measure } from "./support/usage";

const DELTAS = 300_000;
const DELTA = "the,";
const TEXT = DELTA.repeat(DELTAS);
const PROMPT = script({ text: DELTA, repeat: DELTAS });
const ROUNDS = 3;

export async function* longReply(): AsyncIterable<Figure> {
  for (const harness of HARNESSES) {
    const wire = await inLab(harness.id, (lab) => capture(lab, harness));
    const rounds: Round[] = [];
    while (rounds.length < ROUNDS) rounds.push(await inLab(harness.id, (lab) => round(lab, harness, wire)));
    const all = (key: keyof Round) => rounds.map((round) => round[key]);

    const [cpu, jq] = [median(all("cpuMs")), median(all("jqMs"))];
    yield {
      name: `${harness.name}: long reply, CPU`,
      value: cpu / jq,
      unit: "×",
      target: ["≤", 0.5],
      basis: `reins ${milliseconds(cpu)}, jq ${milliseconds(jq)} for ${megabytes(Buffer.byteLength(wire))}`,
    };
    const growth = Math.max(...all("growth"));
    yield {
      name: `${harness.name}: long reply, growth of the home`,
      value: growth / TEXT.length,
      unit: "×",
      target: ["≤", 4],
      basis: `${megabytes(growth)} for ${megabytes(TEXT.length)} of text`,
    };
    yield {
      name: `${harness.name}: long reply, peak memory`,
      value: Math.max(...all("peakBytes")) / MEGABYTE,
      unit: "MB",
      target: ["<", 50],
      basis: `${all("peakBytes").map(megabytes).join(", ")} with the supervisor`,
    };
  }
}

/** The lines that the harness writes for the long reply. */
async function capture(lab: Lab, harness: Harness): Promise<string> {
  const { reply, lines } = await driveDirectly(lab, harness, PROMPT);
  assert(reply === TEXT, `${harness.name} did not pass on the whole reply`);
  assert.equal(lines.filter((line) => line.includes(harness.deltaMark)).length, DELTAS, "deltas on the wire");
  return `${lines.join("\n")}\n`;
}

type Round = Record<"cpuMs" | "jqMs" | "growth" | "peakBytes", number>;

async function round(lab: Lab, harness: Harness, wire: string): Promise<Round> {
  const { root, env } = lab.facts;
  const [wireFile, outputFile] = [join(root, "wire.jsonl"), join(root, "output.jsonl")];
  // Makes the empty database, which is no cost of the reply.
  await lab.reins("session", "list");
  const before = sizeOf(`${env.REINS_HOME}`);
  // With --json every update is also written out as it comes, which is the most work that `reins run` can do.
  const run = [binary("reins"), "run", "--json", "--harness", harness.id, PROMPT];
  const { own, supervisors } = await measure(lab, run, outputFile);
  const growth = sizeOf(`${env.REINS_HOME}`) - before;
  checkOutput(readFileSync(outputFile, "utf8"));
  const [supervisor, ...others] = supervisors;
  assert(supervisor && others.length === 0, "one supervisor should have been seen");

  writeFileSync(wireFile, wire);
  const jq = await measure(lab, ["jq", "-c", ".", wireFile], "/dev/null");
  return {
    cpuMs: own.cpuMs + supervisor.cpuMs,
    jqMs: jq.own.cpuMs,
    growth,
    peakBytes: own.peakBytes + supervisor.peakBytes,
  };
}

/** The whole text must have been streamed, and must be the result, which is read back from the store. */
function checkOutput(output: string) {
  const lines = output.trimEnd().split("\n");
  const events: { type: string; item?: unknown; offset?: number; text?: string }[] = lines.map((line) =>
    JSON.parse(line),
  );
  const pieces = events.filter(({ type }) => type === "text");
  const reply = pieces.filter(({ item }) => item === pieces.at(-1)?.item);
  const streamed = reply.reduce((soFar, { offset, text }) => soFar.slice(0, offset) + text, "");
  assert(streamed === TEXT, `reins streamed ${streamed.length} of ${TEXT.length} characters`);
  assert(events.at(-1)?.text === TEXT, "the result of reins is not the whole reply");
}

function sizeOf(folder: string): number {
  const entries = readdirSync(folder, { recursive: true, encoding: "utf8" });
  const files = entries.map((name) => statSync(join(folder, name))).filter((entry) => entry.isFile());
  return files.reduce((sum, file) => sum + file.size, 0);
}
