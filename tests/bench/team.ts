// Six independent tasks against one, in a git project, with members that each wait 5 s for their model.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { type Lab, script } from "../journeys/support/programs";
import { type Figure, median, milliseconds } from "./support/figures";
import { inLab } from "./support/lab";

const ROUNDS = Number(process.env.TEAM_ROUNDS ?? 3);
const WAIT_MS = 5000;

interface Resumed {
  team: { branch: { name: string }; tasks: { progress: { state: string } }[] };
}

export async function* team(): AsyncIterable<Figure> {
  const own = await compare("reins");
  // Six of these starting at once measure the machine's cores, so this is shown and not judged.
  const real = await compare("codex");
  yield {
    name: "six tasks against one",
    value: own.ratio,
    unit: "×",
    target: ["≤", 1.2],
    basis: `built-in harness: ${own.times}; Codex: ${real.ratio.toFixed(2)} ×, ${real.times}`,
  };
}

async function compare(harness: string) {
  const times = { 1: [] as number[], 6: [] as number[] };
  for (let round = 0; round < ROUNDS; round++) {
    for (const size of round % 2 ? ([6, 1] as const) : ([1, 6] as const)) {
      times[size].push(await inLab(harness, (lab) => timeTeam(lab, harness, size)));
    }
  }
  const [one, six] = [median(times[1]), median(times[6])];
  return { ratio: six / one, times: `${milliseconds(six)} to ${milliseconds(one)}` };
}

/** Gives the milliseconds from the start of `reins team resume` to its exit. */
async function timeTeam(lab: Lab, harness: string, size: number) {
  const { env, project } = lab.facts;
  const sh = (command: string) => execFileSync("sh", ["-ec", command], { env, cwd: project, encoding: "utf8" });
  sh("git init -q; echo Hello > README; git add -A; git commit -qm First");
  // A harness makes its own files in its first run.
  await lab.reins("run", "--harness", harness, "Hello");

  const names = Array.from({ length: size }, (_, index) => `member-${index + 1}`);
  const members = names.flatMap((name) => ["--member", `${name}=implementer`]);
  const made = await lab.reins("team", "new", "--json", "--harness", harness, "--access", "full", ...members);
  const lead: string = JSON.parse(made).session;
  await lab.reins("team", "pause", lead);
  for (const name of names) {
    const prompt = script(
      { write: { path: `${name}.txt`, content: `${name}\n` } },
      { text: "Done", delay_ms: WAIT_MS },
    );
    await lab.reins("team", "task", lead, prompt, "--title", name, "--owner", name, "--check", `test -s ${name}.txt`);
  }

  const start = performance.now();
  const printed = await lab.reins("team", "resume", "--json", lead);
  const time = performance.now() - start;

  const { tasks, branch } = (JSON.parse(printed) as Resumed).team;
  assert.deepEqual(
    tasks.map((task) => task.progress.state),
    names.map(() => "done"),
  );
  const merged = sh(`git ls-tree --name-only ${branch.name}`).trim().split("\n");
  assert.deepEqual(merged, ["README", ...names.map((name) => `${name}.txt`)]);
  assert.ok(time > WAIT_MS);
  return time;
}
