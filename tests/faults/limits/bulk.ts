// Projects of very many files, or very large ones.

import { execFileSync } from "node:child_process";
import { linkSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type { ReviewFile, ReviewUpdate, Session, WorktreeInfo } from "../../../ui/src/kernel/bindings";
import { sparse } from "../support/files";
import { configOf, Refusal, type Rig, write } from "../support/rig";
import { type Attempt, HUGE, type Limits, MB, once, refuseIf, upTo } from "./limit";

export const theRepository = once(async (rig) => {
  const cwd = rig.beside("repository");
  write(join(cwd, "README"), "A project\n");
  const author = ["-c", "user.name=A", "-c", "user.email=a@example.invalid"];
  for (const args of [["init"], ["add", "."], [...author, "commit", "-m", "Begin"]]) {
    execFileSync("git", args, { cwd, env: rig.lab.facts.env, stdio: "pipe" });
  }
  return cwd;
});

const IN_A_FOLDER = 1000;

/** Fills the repository's `many/`. In each folder there, the files are links to the first. */
export const manyFiles = upTo(async (rig, index) => {
  const folder = join(await theRepository(rig), `many/${Math.floor(index / IN_A_FOLDER)}`);
  if (index % IN_A_FOLDER === 0) write(join(folder, "0"), `${index}\n`);
  else linkSync(join(folder, "0"), join(folder, `${index % IN_A_FOLDER}`));
});

/** Has `copy` take this path into a new worktree, which is removed once `check` has seen the copy. */
async function copy(rig: Rig, path: string, check: (copied: string) => void) {
  const project = await theRepository(rig);
  write(join(project, ".reins/project.toml"), `[worktree]\ncopy = ["${path}"]\n`);
  await rig.reins("project", "trust", project);
  const started = (await rig.connect()).done("worktree_start", { cwd: project, config: configOf("reins") });
  await started.catch(({ message }: Error) => refuseIf(message));
  const [made] = await rig.call<WorktreeInfo[]>("worktree_list");
  const copied = join(`${made?.worktree.path}`, path);
  check(copied);
  rmSync(copied, { recursive: true });
}

async function review(rig: Rig) {
  const args = { cwd: await theRepository(rig), session: null, scope: { type: "uncommitted" } };
  const files: ReviewFile[] = [];
  const last = await (await rig.connect()).first("review_open", args, (update: ReviewUpdate) => {
    if (update.type === "files") files.push(...update.files);
    return update.type === "done" || update.type === "failed" ? update : undefined;
  });
  if (last.type === "failed") throw new Refusal(last.error);
  return files;
}

const snapshot: Attempt = async (rig, size) => {
  await manyFiles(rig, size);
  const cwd = join(await theRepository(rig), "many");
  const { id } = await rig.call<Session>("session_create", { cwd, config: configOf("reins") });
  const { snapshots } = await rig.turn(id, "hello");
  refuseIf(snapshots.no_undo);
  expect(snapshots.before).not.toBeNull();
};

export const BULK: Limits = {
  worktrees: [
    [
      "files to copy",
      20_000,
      40_000,
      /20,000 files/,
      async (rig, size) => {
        await manyFiles(rig, size);
        await copy(rig, "many", (copied) => {
          const entries = readdirSync(copied, { recursive: true, withFileTypes: true });
          expect(entries.filter((entry) => entry.isFile()).length).toBe(size);
        });
      },
    ],
    [
      "bytes to copy",
      2048 * MB,
      HUGE,
      /2 GB/,
      async (rig, size) => {
        sparse(join(await theRepository(rig), "big"), size);
        await copy(rig, "big", (copied) => expect(statSync(copied).size).toBe(size));
      },
    ],
  ],
  review: [
    [
      "files that differ",
      50_000,
      100_000,
      /at most 50000/,
      async (rig, size) => {
        await manyFiles(rig, size);
        expect((await review(rig)).length).toBe(size);
      },
    ],
    [
      "bytes of a file to compare",
      16 * MB,
      HUGE,
      /too_large/,
      async (rig, size) => {
        sparse(join(await theRepository(rig), "README"), size, "a\n".repeat(8 * MB));
        const [file] = await review(rig);
        refuseIf(file?.form !== "text" && file?.form);
        expect(file).toMatchObject({ added: 8 * MB, removed: 1 });
      },
    ],
  ],
  snapshots: [["files of a project", 500_000, null, /too_many_files/, snapshot]],
};
