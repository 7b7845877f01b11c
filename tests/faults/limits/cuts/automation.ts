// Hooks, workflows, schedules, gates and reviews.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type { GateState, HookTrial, ScheduleRun, Session } from "../../../../ui/src/kernel/bindings";
import { script } from "../../../journeys/support/programs";
import { configOf, type Rig, refusal, write } from "../../support/rig";
import { theRepository } from "../bulk";
import { KB, MB, text, times } from "../limit";
import { tool } from "../sessions";
import { asked, type Cuts, count, heard, printing, run } from "./model";

const KEY = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;

const workflow = (rig: Rig, content: string) =>
  rig.reins("workflow", "run", write(rig.beside("flow.toml"), content), "--access", "full");

async function verified(rig: Rig, session: string) {
  await rig.reins("verify", session).catch((error) => refusal(Promise.reject(error)));
  return (await rig.call<GateState>("gate_get", { session })).run?.results ?? [];
}

/** A session of another harness than the built-in one, which can then review it. */
async function reviewed(rig: Rig, verdict: object) {
  await rig.addBadHarness();
  const session = await rig.session("bad");
  const cue = { prompt: "Review me", steps: [{ verdict }] };
  const headers = { "content-type": "application/json" };
  await fetch(`${rig.lab.facts.env.MODEL_URL}/cues`, { method: "POST", headers, body: JSON.stringify(cue) });
  await rig.turn(session, cue.prompt);
  await rig.reins("gate", session, "advisory", "--reviewer", "reins");
  return session;
}

export const AUTOMATION: Cuts = {
  async "a hook's context to 16 KB and its reason to 2 KB, and over 64 KB of output to a failure"(rig) {
    await rig.reins("hooks", "add", "a", "--event", "prompt", `cat ${rig.beside("said")}`);
    const trial = (field: string, bytes: number) => {
      write(rig.beside("said"), `${`{"${field}":"`.padEnd(bytes - 2, "x")}"}`);
      return rig.call<HookTrial>("hook_test", { test: { name: "a", in_project: false, cwd: null, input: null } });
    };
    expect(run((await trial("context", 64 * KB)).context, "x")).toBe(16 * KB);
    expect(run((await trial("refuse", 64 * KB)).reason, "x")).toBe(2 * KB);
    for (const bytes of [64 * KB + 1, 100 * MB]) expect((await trial("context", bytes)).reason).toContain("64 KB");
  },

  async "a hook's timeout to 600 s"(rig) {
    const add = (seconds: number) =>
      rig.reins("hooks", "add", `h${seconds}`, "--event=prompt", `--timeout=${seconds}`, "true");
    await add(600);
    for (const seconds of [0, 601, 4e9]) await expect(add(seconds)).rejects.toThrow("600");
  },

  async "what hooks have left for the model to the newest 32 KB"(rig) {
    for (let index = 0; index < 20; index++) {
      const said = JSON.stringify({ context: `Walrus ${index} ${"x".repeat(4000)}` });
      await rig.reins("hooks", "add", `h${index}`, "--event", "prompt", `echo '${said}'`);
    }
    await rig.turn(await rig.session(), "hello");
    const prompt = JSON.stringify((await asked(rig)).at(-1));
    expect(prompt.match(/Walrus \d+/g)).toEqual(times(8, (index) => `Walrus ${index + 12}`));
  },

  async "a call's output to its last 64 KB, for a hook"(rig) {
    await rig.reins("hooks", "add", "a", "--event", "tool_end", `cat > ${rig.beside("input")}`);
    await tool(rig, "bash", { command: `${printing(20 * MB, "x")}; printf Walrus` });
    const { output } = JSON.parse(readFileSync(rig.beside("input"), "utf8"));
    expect([output.length, output.slice(-6)]).toEqual([64 * KB, "Walrus"]);
  },

  async "a step's output to a command's last 16 KB, and a reply's first 32 KB"(rig) {
    const reply = script({ text: `Walrus ${text(1000)} `, repeat: 2000 });
    const printed = await workflow(
      rig,
      `[[step]]\nid = "a"\nrun = "seq 5000000"\n[[step]]\nid = "b"\nharness = "reins"\nprompt = '${reply}'`,
    );
    const [command, prompt] = JSON.parse(`${printed.trim().split("\n").at(-1)}`).steps;
    expect(command.output).toMatch(/\n5000000\s*$/);
    expect(command.output.length / KB).toBeCloseTo(16, 1);
    expect(prompt.output).toMatch(/^Walrus/);
    expect(prompt.output.length / KB).toBeCloseTo(32, 1);
  },

  async "a workflow's gate to 20 commands"(rig) {
    const gate = (size: number) => `[[step]]\nid = "a"\ngate = ${JSON.stringify(times(size, (index) => `: ${index}`))}`;
    const check = (size: number) => rig.reins("workflow", "check", write(rig.beside("flow.toml"), gate(size)));
    await check(20);
    for (const size of [21, 20_000]) await expect(check(size)).rejects.toThrow(/\b20\b/);
  },

  async "the list of workflows' runs to the latest 50"(rig) {
    const all: string[] = [];
    while (all.length < 60) {
      const [first = ""] = (await workflow(rig, '[[step]]\nid = "a"\nrun = "true"')).split("\n");
      all.unshift(JSON.parse(first).session);
    }
    const runs = await rig.call<Session[]>("workflow_runs", { cwd: null });
    expect(runs.map(({ id }) => id)).toEqual(all.slice(0, 50));
  },

  async "a schedule's history to the last 100 runs"(rig) {
    await rig.reins("cron", "add", "every 7d", "hello", "--harness", "reins", "--name", "a");
    for (let index = 0; index < 110; index++) await rig.reins("cron", "run", "a");
    const runs = await rig.json<ScheduleRun[]>("cron", "history", "a");
    expect(runs.map(({ number }) => number)).toEqual(times(100, (index) => 110 - index));
  },

  async "a check's output to its last 16 KB, and the scan for secrets to files of 8 MB"(rig) {
    const session = await rig.session();
    await rig.turn(session, "hello");
    for (const size of [8 * MB, 8 * MB + 1, 60 * MB])
      write(join(rig.project, `${size}`), `${KEY}\n`.padEnd(size, "word\n"));
    await rig.reins("gate", session, "advisory", "--check", "seq 5000000");
    const results = await verified(rig, session);
    const output = (type: string) => `${results.find(({ check }) => check.type === type)?.output}`;
    expect(output("secrets").match(/\d+:1/g)).toEqual([`${8 * MB}:1`]);
    expect(output("command")).toMatch(/\n5000000\s*$/);
    expect(output("command").length / KB).toBeCloseTo(16, 1);
  },

  async "the scan of the commits that a merge takes to the newest 1,000"(rig) {
    const args = { cwd: await theRepository(rig), config: configOf("reins") };
    await (await rig.connect()).done("worktree_start", args);
    const [session] = await rig.json<Session[]>("session", "list");
    const git = (input: string, ...words: string[]) =>
      execFileSync("git", words, { cwd: session?.cwd, env: rig.lab.facts.env, input, encoding: "utf8" }).trim();
    const commit = (contents: string[]) => {
      const branch = git("", "symbolic-ref", "HEAD");
      const one = (content: string, index: number) =>
        `commit ${branch}\ncommitter A <a@example.invalid> now\ndata 4\nWork\n${index ? "" : `from ${branch}^0\n`}` +
        `M 644 inline a\ndata ${content.length}\n${content}\n`;
      git(contents.map(one).join(""), "fast-import", "--quiet", "--date-format=now");
      git("", "reset", "--hard");
    };
    const merge = async () => {
      await rig.reins("verify", `${session?.id}`);
      await rig.reins("merge", `${session?.id}`);
    };
    await rig.reins("gate", `${session?.id}`, "required");
    // The merge's own commit is the newest of the 1,000.
    commit([...times(3000, String), KEY, ...times(998, String)]);
    await expect(merge()).rejects.toThrow("a:1");
    commit(["Last"]);
    await merge();
  },

  async "a reviewer's diff to 128 KB and 500 files, and its findings to the worst 30"(rig) {
    const findings = times(300, (index) => ({
      file: "a",
      line: 1,
      message: "Bad",
      severity: index < 290 ? "minor" : "blocker",
    }));
    const session = await reviewed(rig, { verdict: "fail", summary: "No", findings });
    times(2000, (index) => write(join(rig.project, `f${index}`), `${index}\n${"Walrus\n".repeat(3000)}`));
    const outcome = (await verified(rig, session)).at(-1)?.review?.outcome;
    const kept = outcome?.type === "verdict" ? outcome.findings.map(({ severity }) => severity) : outcome;
    expect(kept).toEqual(times(30, (index) => (index < 10 ? "blocker" : "minor")));
    const brief = await heard(rig, "user");
    expect([count(brief, /^=== f\d+ /gm), brief.match(/(\d+) more files/)?.[1]]).toEqual([500, "1500"]);
    const shown = count(brief, /^\+Walrus$/gm) * "+Walrus\n".length;
    expect(shown).toBeGreaterThan(120 * KB);
    expect(shown).toBeLessThanOrEqual(128 * KB);
  },

  async "a schedule's interval to one minute at least"(rig) {
    const add = (when: string) => rig.reins("cron", "add", when, "hello", "--harness", "reins");
    await add("every 1m");
    for (const when of ["every 0m", "every 59s"]) await expect(add(when), when).rejects.toThrow(/minute|every 5m/);
  },

  async "the named values that are taken for secrets to those of 12 characters or more"(rig) {
    const session = await rig.session();
    await rig.turn(session, "hello");
    for (const size of [11, 12]) write(join(rig.project, `${size}`), `password = "${"q7Zp2Lx9Vb4K".slice(-size)}"\n`);
    await rig.reins("gate", session, "advisory");
    const scan = (await verified(rig, session)).find(({ check }) => check.type === "secrets");
    expect(scan?.output.match(/\d+:1/g)).toEqual(["12:1"]);
  },
};
