// A project's files: finding, undoing, comparing and removing them.

import { execFileSync } from "node:child_process";
import { appendFileSync, chmodSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type {
  FileMatches,
  FolderEntries,
  ProjectTrust,
  ReviewFile,
  ReviewUpdate,
  TerminalInfo,
  TerminalUpdate,
  UndoPlan,
  WorktreeInfo,
  WorktreeLosses,
} from "../../../../ui/src/kernel/bindings";
import { script } from "../../../journeys/support/programs";
import { padded, sparse } from "../../support/files";
import { configOf, type Rig, refusal, write } from "../../support/rig";
import { manyFiles, theRepository } from "../bulk";
import { type Cuts, HUGE, KB, MB, times } from "../limit";
import { count, onlySession } from "./sessions";

export const touch = (cwd: string, files: number) => execFileSync("sh", ["-c", `seq ${files} | xargs touch`], { cwd });

export async function committable(rig: Rig) {
  const cwd = await theRepository(rig);
  appendFileSync(join(cwd, ".git/config"), "[user]\nname = A\nemail = a@example.invalid\n");
  return cwd;
}

const undo = (rig: Rig, session: string, command = "undo_preview") =>
  rig.call<UndoPlan>(command, {
    session,
    request: { target: { type: "last", count: 1 }, scope: "files", picks: [], seen: null },
  });

export const FILES: Cuts = {
  async "a walk to 300,000 entries"(rig) {
    const walk = async (files: number) => {
      await manyFiles(rig, files);
      await rig.kill();
      return rig.call<FileMatches>("files_find", { cwd: await theRepository(rig), query: "many", limit: 1 });
    };
    // A walk also stops after 4 s, so one just under the limit may be partial too.
    expect(await walk(1000)).toMatchObject({ complete: true, files: [{}] });
    expect(await walk(300_001)).toMatchObject({ complete: false, files: [{}] });
  },

  async "a folder in the tree to 100,000 entries"(rig) {
    touch(rig.project, 150_000);
    const { files, complete } = await rig.call<FolderEntries>("files_list", { cwd: rig.project, path: "" });
    expect([files.length, complete]).toEqual([100_000, false]);
  },

  async "a review's updates to 500 files, and its pages to 500 lines"(rig) {
    const cwd = await theRepository(rig);
    touch(cwd, 1999);
    write(join(cwd, "README"), "line\n".repeat(100_000));
    const batches: ReviewFile[][] = [];
    await (await rig.connect()).first(
      "review_open",
      { cwd, session: null, scope: { type: "uncommitted" } },
      (update: ReviewUpdate) => {
        if (update.type === "files") batches.push(update.files);
        return update.type === "done" || update.type === "failed" || undefined;
      },
    );
    expect(batches.map(({ length }) => length)).toEqual([500, 500, 500, 500]);
    const content = batches.flat().find(({ path }) => path === "README")?.new?.content;
    const pages = await rig.call("review_pages", { cwd, pages: [{ content, page: 7 }] });
    expect(pages).toMatchObject([{ lines: { length: 500 } }]);
  },

  async "a terminal's undrawn output to 64 KiB, and what a reload gets to 512 KiB"(rig) {
    const size = { columns: 80, rows: 24 };
    const { id: terminal } = await rig.call<TerminalInfo>("terminal_open", {
      cwd: rig.project,
      program: { type: "shell" },
      size,
    });
    const socket = await rig.connect();
    await rig.call("terminal_write", { terminal, base64: btoa("yes\n") });
    let [drawn, ahead] = [0, 0];
    await socket.first("terminal_watch", { terminal }, (update: TerminalUpdate) => {
      if (update.type === "exited") throw new Error("The shell ended");
      if (update.type === "replay") drawn = update.end;
      ahead = Math.max(ahead, update.end - drawn);
      // Nothing is drawn until the program has to wait.
      if (update.end - drawn >= 64 * KB || update.type === "replay") {
        drawn = update.end;
        void rig.call("terminal_acknowledge", { terminal, end: drawn });
      }
      return drawn > 5 * MB || undefined;
    });
    // The read that passes the limit is sent whole.
    expect(ahead).toBeLessThanOrEqual(80 * KB);
    const replayed = await socket.first("terminal_watch", { terminal }, (update: TerminalUpdate) =>
      update.type === "replay" ? atob(update.base64).length : undefined,
    );
    // It lacks what has not been drawn yet.
    expect(replayed).toBeGreaterThan((512 - 80) * KB);
    expect(replayed).toBeLessThanOrEqual(512 * KB);
  },

  async "an undo's list of what is outside snapshots to 100, and the files that the next prompt names to 200"(rig) {
    for (const index of times(300, Number)) sparse(join(rig.project, `big${index}`), HUGE);
    const session = await rig.session();
    await rig.turn(session, script({ shell: "seq -f walrus%g 1000 | xargs touch" }, { text: "Done" }));
    expect((await undo(rig, session)).outside).toHaveLength(100);
    expect((await undo(rig, session, "undo_apply")).safe).toBe(1000);
    await rig.turn(session, script({ text: "Done" }));
    expect(count(await rig.lastRequest(), /walrus\d+/g)).toBe(200);
  },

  async "an undo's merging to files of 16 MB"(rig) {
    const sizes = { at: 16 * MB, far: 49 * MB, past: 16 * MB + 1 };
    const fill = (start: string) => {
      for (const [name, size] of Object.entries(sizes)) write(join(rig.project, name), padded(start, size));
    };
    fill("a\n1\n2\n3\na");
    const session = await rig.session();
    await rig.turn(session, script({ shell: "sed -i 1s/a/b/ at far past" }, { text: "Done" }));
    fill("b\n1\n2\n3\nb");
    const { files } = await undo(rig, session);
    expect(Object.fromEntries(files.map(({ path, verdict }) => [path, verdict]))).toEqual({
      at: "merged",
      far: "kept",
      past: "kept",
    });
  },

  async "a worktree's losses to 500 of a kind"(rig) {
    await (await rig.connect()).done("worktree_start", { cwd: await theRepository(rig), config: configOf("reins") });
    const path = `${(await rig.call<WorktreeInfo[]>("worktree_list"))[0]?.worktree.path}`;
    touch(path, 5000);
    const { losses, more } = await rig.call<WorktreeLosses>("worktree_losses", { path, keepBranch: false });
    expect([losses.length, more]).toEqual([500, 4500]);
  },

  async "a comparison to four harnesses, and 100 files of each"(rig) {
    const cwd = await theRepository(rig);
    const prompt = script({ shell: "seq 1000 | xargs touch" }, { text: "Done" });
    const compare = (size: number) =>
      rig.json<{ entrants: object[] }>(
        "compare",
        "--cwd",
        cwd,
        "--access",
        "full",
        "--harness",
        times(size, () => "reins").join(),
        prompt,
      );
    for (const size of [5, 1000]) expect((await refusal(compare(size))).message).toMatch(/\b4\b|four/);
    expect((await compare(4)).entrants).toMatchObject(times(4, () => ({ changed: 1000, files: { length: 100 } })));
  },

  async "the check of a project's own settings to 1 MB"(rig) {
    const path = join(rig.project, ".codex/config.toml");
    const listed = async () =>
      JSON.stringify((await rig.call<ProjectTrust>("project_trust_status", { path: rig.project })).commands);
    const settings = '[mcp_servers.a]\ncommand = "walrus"';
    write(path, padded(settings, MB));
    expect(await listed()).toContain("walrus");
    for (const size of [MB + 1, HUGE]) {
      sparse(path, size, padded(settings, MB + 1));
      expect(await listed()).toContain("config.toml");
      expect(await listed()).not.toContain("walrus");
    }
  },

  async "a merge into a base that keeps moving to 16 tries, or 3 with a required gate"(rig) {
    const cwd = await committable(rig);
    const tries = rig.beside("tries");
    const hook = `#!/bin/sh\nunset $(git rev-parse --local-env-vars)\necho >> '${tries}'\ngit -C '${cwd}' commit -q --allow-empty -m Moved\n`;
    chmodSync(write(join(cwd, ".git/hooks/pre-merge-commit"), hook), 0o755);
    await (await rig.connect()).done("worktree_start", { cwd, config: configOf("reins") });
    const session = await onlySession(rig);
    await rig.turn(session, script({ shell: "touch a" }, { text: "Done" }));
    async function merge() {
      write(tries, "");
      expect((await refusal(rig.reins("merge", session))).code).toBe("git");
      return statSync(tries).size;
    }
    expect(await merge()).toBe(16);
    await rig.reins("gate", session, "required", "--check", "true");
    await rig.reins("verify", session);
    expect(await merge()).toBe(3);
  },
};
