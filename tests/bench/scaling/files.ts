// Operations on a project of 10,000 or 100,000 files.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { diffTurn, undoAndRedo } from "./sessions";
import { type Operation, type World, write } from "./world";

const against = "files";
/** A snapshot reads again a file that was written just before the last one. */
const SETTLING_MS = 2000;

const pathOf = (n: number) =>
  `package-${Math.floor(n / 1000)}/module-${Math.floor(n / 100) % 10}/part-${Math.floor(n / 10) % 10}/file-${n}.ts`;

const snapshot = async ({ socket, lab }: World) =>
  (await socket.done<{ snapshot: string }>("project_snapshot", { cwd: lab.facts.project, onlyFirst: false })).snapshot;

/** A new session, with a turn that has changed one file. */
async function afterTurn(world: World, word: string) {
  const session = await world.newSession(world.lab.facts.project);
  await world.note(session, word);
  return session;
}

export const FILES: Operation[] = [
  {
    name: "the first snapshot",
    against,
    job: "linear",
    rounds: 1,
    async prepare(world) {
      const { project } = world.lab.facts;
      for (let n = 0; n < world.costly(10_000); n++) {
        write(join(project, pathOf(n)), `export const value = ${n};\n`.repeat(10 + (n % 50)));
      }
      execFileSync("sync", ["--file-system", project]);
      await sleep(SETTLING_MS);
      return () => snapshot(world);
    },
  },
  {
    name: "a snapshot with one file changed",
    against,
    job: "linear",
    rounds: 9,
    async prepare(world) {
      const seen = new Set([await snapshot(world)]);
      return async (round) => {
        appendFileSync(join(world.lab.facts.project, pathOf(0)), `// ${round}\n`);
        assert(seen.size < seen.add(await snapshot(world)).size, "the change was missed");
      };
    },
  },
  {
    name: "finding a file",
    against,
    job: "linear",
    prepare: (world) => async () => {
      const args = { cwd: world.lab.facts.project, query: "part-4/file-42.ts", limit: 20 };
      const { files } = await world.call<{ files: { path: string }[] }>("files_find", args);
      assert(files.some(({ path }) => path === pathOf(42)));
    },
  },
  {
    name: "a turn's diff",
    against,
    job: "constant",
    async prepare(world) {
      const session = await afterTurn(world, "first");
      return () => diffTurn(world, world.lab.facts.project, session, 1);
    },
  },
  {
    // Each takes a snapshot, so as to keep what the user has changed since.
    name: "undo and redo of a turn",
    against,
    job: "linear",
    rounds: 3,
    async prepare(world) {
      const session = await afterTurn(world, "second");
      return () => undoAndRedo(world, world.lab.facts.project, session);
    },
  },
];
