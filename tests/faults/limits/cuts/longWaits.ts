// Timeouts of minutes, most on a clock that libfaketime speeds up. Like the short ones, they run side by side.

import { execFileSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import type { Session } from "../../../../ui/src/kernel/bindings";
import { script } from "../../../journeys/support/programs";
import { type Rig, refusal, write } from "../../support/rig";
import { failingAt, run, saying, takes } from "../../support/stalls";
import type { Cuts } from "../limit";

export const SPEED = 40;
const HANG = "sleep infinity";

const spedUp = (minutes: number) => (minutes * 60) / SPEED;

const hangs = (path: string) => chmodSync(write(path, `#!/bin/sh\n${HANG}\n`), 0o755);

/** Gives a session that has changed a file in its worktree, in a repository with a remote. */
async function changed(rig: Rig) {
  const setup = `git init -qb main; git config user.name Lab; git config user.email lab@example.invalid
    git commit -q --allow-empty -m First; git init -q --bare ../remote.git; git remote add origin "$PWD/../remote.git"`;
  execFileSync("sh", ["-ec", setup], { cwd: rig.project, env: rig.lab.facts.env });
  await run(rig, "--worktree", script({ shell: "echo new > a" }, { text: "Done" }));
  const [session] = await rig.json<Session[]>("session", "list");
  return `${session?.id}`;
}

/** A server on loopback that begins its answer, and is never silent for long. */
const dripping = (work: (host: string) => Promise<unknown>) =>
  saying("HTTP/1.1 200 OK\r\ncontent-length: 100000\r\n\r\n", work, async (socket) => {
    while (socket.writable && socket.write(" ")) await sleep(20);
  });

export const LONG_WAITS: Cuts = {
  "for a local model that is silent, after 30 minutes": (rig) =>
    saying("", async (host) => {
      expect(await takes(spedUp(30), await failingAt(rig, `http://${host}`, 0))).toMatch(
        /silen|nothing|timed out|no answer/i,
      );
    }),

  async "for a command, after 2 minutes"(rig) {
    expect(await takes(spedUp(2), () => run(rig, script({ shell: HANG }, { text: "Done" })))).toMatch(/120 s/);
  },

  "for the index of a catalog of skins, after 2 minutes": (rig) =>
    dripping((host) =>
      takes(spedUp(2), () => refusal(rig.reins("skin", "catalog", "add", `http://${host}/index.json`))),
    ),
};

/** These wait in the system, where libfaketime does not reach. */
export const GIT_WAITS: Cuts = {
  async "for gh, after 2 minutes"(rig) {
    const session = await changed(rig);
    await rig.reins("commit", session, "--message", "Change a");
    await rig.reins("push", session);
    hangs(rig.beside("bin/gh"));
    expect((await takes(120, () => refusal(rig.reins("pr", session)))).message).toMatch(/gh/);
  },

  "for the clone of a skill, after 2 minutes": (rig) =>
    saying("", async (host) => {
      const { message } = await takes(120, () => refusal(rig.reins("skill", "add", `git://${host}/skills.git`)));
      expect(message).toMatch(/120 s/);
    }),
};
