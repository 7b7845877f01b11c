// What `reins run` and acpx each add to a one-line turn of the same ACP harness: time, and memory of their own.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { realpathSync } from "node:fs";
import { text } from "node:stream/consumers";
import { binary, type Lab, script } from "../journeys/support/programs";
import { executableOf, treeOf } from "../window/support/processes";
import { ACP_HARNESS, driveDirectly } from "./support/direct";
import { type Figure, median, megabytes, milliseconds, withQuartiles } from "./support/figures";
import { inLab } from "./support/lab";
import { memoryOf, peakOf, sum } from "./support/usage";

const ROUNDS = Number(process.env.ACPX_ROUNDS ?? 21);
/** Memory varies far less than time. */
const MEMORY_ROUNDS = Math.min(ROUNDS, 5);
const SAMPLE_MS = 5;
const REPLY = "Hello there.";
const PROMPT = `Play this: ${script({ text: REPLY })}`;
const SHARE = 0.2;

type Command = [program: string, ...args: string[]];

export async function* acpx(): AsyncIterable<Figure> {
  const { id, name, args } = ACP_HARNESS;
  const installed = execFileSync(binary("reins-lab"), ["acpx"], { encoding: "utf8", stdio: ["ignore", "pipe", 2] });
  const peer: Command = JSON.parse(installed);
  const commands: Record<"reins" | "acpx", Command> = {
    reins: [binary("reins"), "run", "--harness", id, PROMPT],
    acpx: [...peer, "--format", "quiet", "--agent", [id, ...args].join(" "), "exec", PROMPT],
  };
  for (const [program] of Object.values(commands)) dropFromCache(program);
  const { times, reins, acpx } = await inLab(id, async (lab) => {
    // As Reins has it. Otherwise a daemon would run the turns, and stay warm between them.
    lab.facts.env.CLINE_SESSION_BACKEND_MODE = "local";
    const times = await timeRounds({
      direct: async () => assert.equal((await driveDirectly(lab, ACP_HARNESS, PROMPT)).reply, REPLY),
      reins: () => runTurn(lab, commands.reins),
      acpx: () => runTurn(lab, commands.acpx),
    });
    return { times, reins: await peakMemory(lab, commands.reins), acpx: await peakMemory(lab, commands.acpx) };
  });

  const added = (way: "reins" | "acpx") => median(times[way]) - median(times.direct);
  assert(added("acpx") > 0, "acpx took less time than the harness alone, so the machine is too busy to tell");
  const all = Object.entries(times).map(([way, times]) => `${way} ${withQuartiles(times)}`);
  yield {
    name: `${name}: time added to a one-line turn, against acpx`,
    value: added("reins") / added("acpx"),
    unit: "×",
    target: ["≤", SHARE],
    basis: `${milliseconds(added("reins"))} to ${milliseconds(added("acpx"))}; ${all.join(", ")}`,
  };
  yield {
    name: `${name}: own peak memory, against acpx`,
    value: reins.proportional / acpx.proportional,
    unit: "×",
    target: ["≤", SHARE],
    basis: `PSS ${megabytes(reins.proportional)} to ${megabytes(acpx.proportional)}; with shared pages counted in each process, ${megabytes(reins.resident)} to ${megabytes(acpx.resident)}`,
  };
}

/**
 * So that it and its libraries are read in again by running, as after a restart. Linux keeps a file that was just linked or unpacked in
 * pieces of up to 2 MB, and counts a whole piece for a process that touches one byte of it.
 */
function dropFromCache(program: string) {
  const libraries = execFileSync("ldd", [realpathSync(program)], { encoding: "utf8" }).match(/(?<==> )\/.*(?= \()/g);
  for (const file of [program, ...(libraries ?? [])]) {
    execFileSync("sync", [file]);
    execFileSync("dd", [`if=${file}`, "iflag=nocache", "count=0", "status=none"]);
  }
}

/** The ways take turns to go first. The first round, in which each makes its own files, is not counted. */
async function timeRounds<Way extends string>(turns: Record<Way, () => Promise<void>>) {
  const ways = Object.keys(turns) as Way[];
  const times = Object.fromEntries(ways.map((way) => [way, [] as number[]])) as Record<Way, number[]>;
  for (let round = 0; round <= ROUNDS; round++) {
    for (const way of [...ways.slice(round % ways.length), ...ways.slice(0, round % ways.length)]) {
      const start = performance.now();
      await turns[way]();
      if (round > 0) times[way].push(performance.now() - start);
    }
  }
  return times;
}

/**
 * Of every process below the command that runs the command's own executable, which the harness does not. In runs of
 * their own, since reading a process's memory holds it up.
 */
async function peakMemory(lab: Lab, command: Command) {
  const executable = realpathSync(command[0]);
  const peaks: { proportional: number; resident: number }[] = [];
  while (peaks.length < MEMORY_ROUNDS) {
    const peak = { proportional: 0, resident: 0 };
    await runTurn(lab, command, (pid) => {
      const own = treeOf(pid).filter((process) => executableOf(process) === executable);
      peak.proportional = Math.max(peak.proportional, memoryOf(own));
      peak.resident = Math.max(peak.resident, sum(own.map(peakOf)));
    });
    assert(peak.proportional > 0, `no process of ${executable} was seen`);
    peaks.push(peak);
  }
  return {
    proportional: median(peaks.map((peak) => peak.proportional)),
    resident: median(peaks.map((peak) => peak.resident)),
  };
}

async function runTurn(lab: Lab, [program, ...args]: Command, sample?: (pid: number) => void) {
  const child = spawn(program, args, { env: lab.facts.env, cwd: lab.facts.project, stdio: ["ignore", "pipe", "pipe"] });
  const sampling = sample && setInterval(() => child.pid && sample(child.pid), SAMPLE_MS);
  const printed = Promise.all([text(child.stdout), text(child.stderr)]);
  const [status] = await once(child, "exit").finally(() => clearInterval(sampling));
  const [reply, errors] = await printed;
  assert.deepEqual([status, reply.trim()], [0, REPLY], `${program} failed:\n${reply}\n${errors}`);
}
