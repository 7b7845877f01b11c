// Git's timeouts. They wait in the system, where libfaketime does not reach, so this takes half an hour.

import { execFileSync } from "node:child_process";
import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import type { Session } from "../../ui/src/kernel/bindings";
import { script } from "../journeys/support/programs";
import { CAPS } from "./limits/limit";
import { type Rig, refusal, test, write } from "./support/rig";
import { run, saying, takes } from "./support/stalls";

const MINUTE = 60_000;

const program = (path: string, lines: string) => chmodSync(write(path, `#!/bin/sh\n${lines}\n`), 0o755);

/** Gives a session that has changed a file in its worktree, in a repository with a remote. */
async function changed(rig: Rig) {
  const setup = `git init -qb main; git config user.name Lab; git config user.email lab@example.invalid
    git commit -q --allow-empty -m First; git init -q --bare ../remote.git; git remote add origin "$PWD/../remote.git"`;
  execFileSync("sh", ["-ec", setup], { cwd: rig.project, env: rig.lab.facts.env });
  await run(rig, "--worktree", script({ shell: "echo new > a" }, { text: "Done" }));
  const [session] = await rig.json<Session[]>("session", "list");
  return session as Session;
}

function ends(what: string, minutes: number, check: (rig: Rig, seconds: number) => Promise<unknown>) {
  test(`${what}, after ${minutes} minutes`, { timeout: (minutes + 2) * MINUTE }, async ({ rig }) => {
    rig.lab.under = CAPS;
    rig.deadline = (minutes + 1) * MINUTE;
    await check(rig, minutes * 60);
    expect(rig.strays()).toEqual([]);
  });
}

describe.concurrent("a wait ends", () => {
  ends("for a hook", 30, async (rig, seconds) => {
    const { id, cwd } = await changed(rig);
    const hook = join(rig.project, ".git/hooks/pre-commit");
    const commit = () => rig.reins("commit", id, "--message", "Change a");
    program(hook, "sleep infinity");
    expect((await takes(seconds, () => refusal(commit()))).message).toMatch(/git/);
    expect(readFileSync(join(cwd, "a"), "utf8")).toBe("new\n");
    program(hook, "true");
    await commit();
  });

  ends("for a git that only reads", 2, async (rig, seconds) => {
    const { id } = await changed(rig);
    const git = execFileSync("which", ["git"], { encoding: "utf8" }).trim();
    program(rig.beside("bin/git"), `case " $* " in *" status "*) sleep infinity;; esac\nexec ${git} "$@"`);
    const { message } = await takes(seconds, () => refusal(rig.reins("commit", id, "--message", "Change a")));
    expect(message).toMatch(/git/);
  });

  ends("for gh", 2, async (rig, seconds) => {
    const { id } = await changed(rig);
    await rig.reins("commit", id, "--message", "Change a");
    await rig.reins("push", id);
    program(rig.beside("bin/gh"), "sleep infinity");
    expect((await takes(seconds, () => refusal(rig.reins("pr", id)))).message).toMatch(/gh/);
  });

  ends("for the clone of a skill", 2, (rig, seconds) =>
    saying("", async (host) => {
      const { message } = await takes(seconds, () => refusal(rig.reins("skill", "add", `git://${host}/skills.git`)));
      expect(message).toMatch(/120 s/);
    }),
  );
});
