// Teams, long tasks, gates, workflows and schedules.

import { join } from "node:path";
import type { TeamReceipt } from "../../../ui/src/kernel/bindings";
import { padded, sparse } from "../support/files";
import { configOf, type Rig, write } from "../support/rig";
import { HUGE, KB, type Limits, MB, once, text, theSession, times, upTo } from "./limit";

const DAY = 86_400;
const FAR = 10 * MB;
const checks = (count: number) => times(count, (index) => ({ type: "command", command: `echo ${index}`, timeout: 60 }));

export const memberOf = (name: string, more = {}) => ({
  type: "add_member",
  member: {
    name,
    role: "implementer",
    instructions: "",
    config: { ...configOf("reins"), access: "read-only" },
    ...more,
  },
});

/** Paused, so that nothing starts. */
export const theTeam = once(async (rig) => {
  const session = await rig.session();
  for (const action of [memberOf("first"), { type: "pause" }]) await rig.call("team_act", { session, action });
  return session;
});

export const team = async (rig: Rig, action: object) =>
  rig.call<TeamReceipt>("team_act", { session: await theTeam(rig), action });

const task = (rig: Rig, more: object = {}) =>
  team(rig, {
    type: "add_task",
    task: { title: "Work", prompt: "Work", needs: [], checks: [], rounds: 2, timeout: 60, ...more },
    owner: null,
  });
const tasks = upTo((rig) => task(rig));

const ledger = (rig: Rig, change: object) => rig.call<number>("ledger_change", { cwd: rig.project, change });
const longTask = (rig: Rig, more: object = {}) =>
  ledger(rig, {
    type: "open",
    draft: { title: "Work", goal: "Work", next_step: "", criteria: [], needs: [], ...more },
  });
const longTasks = upTo((rig) => longTask(rig));
const theLongTask = once(longTask);
const checkpoint = async (rig: Rig, checkpoint: string) =>
  ledger(rig, { type: "act", task: await theLongTask(rig), action: { type: "progress", checkpoint, next_step: null } });

const gate = async (rig: Rig, more: object) =>
  rig.call("gate_set", {
    session: await theSession(rig),
    setting: { mode: "advisory", checks: null, skip: null, after_turn: null, rounds: null, ...more },
  });
const review = (more: object) => ({
  review: { check: { harness: null, model: null, timeout: 60, risk: null, ...more } },
});

const workflow = (rig: Rig, content: string) => rig.reins("workflow", "check", write(rig.beside("flow.toml"), content));
const step = (id: string, more = "") => `[[step]]\nid = "${id}"\nrun = "true"\n${more}\n`;
const steps = (count: number) => times(count, (index) => step(`s${index}`)).join("");

const schedule = (rig: Rig, name: string, text: string, when = "every 7d") => {
  const job = { type: "prompt", text, harness: "reins", model: null, worktree: false };
  return rig.call("schedule_change", {
    change: { action: "save", id: null, draft: { name, when, cwd: rig.project, access: "ask", job } },
  });
};

const worktrees = (rig: Rig, more: object) =>
  rig.call("worktree_settings_save", {
    project: rig.project,
    settings: { setup: "true", copy: [], timeout: 600, ...more },
  });

export const WORK: Limits = {
  "task-graph": [
    ["members", 6, null, /6/, upTo((rig, index) => (index === 0 ? theTeam(rig) : team(rig, memberOf(`m${index}`))))],
    ["characters of a name", 40, FAR, /40/, (rig, size) => team(rig, memberOf("n".repeat(size)))],
    [
      "bytes of instructions",
      64 * KB,
      FAR,
      /64 KB/,
      (rig, size) => team(rig, memberOf(`m${size}`, { instructions: text(size) })),
    ],
    ["tasks", 500, null, /500/, tasks],
    ["characters of a title", 200, FAR, /200/, (rig, size) => task(rig, { title: text(size) })],
    ["bytes of a prompt", 64 * KB, FAR, /64 KB/, (rig, size) => task(rig, { prompt: text(size) })],
    [
      "needs",
      50,
      1_000_000,
      /50/,
      async (rig, size) => {
        await tasks(rig, 51);
        await task(rig, { needs: times(size, (index) => index + 1) });
      },
    ],
    ["checks", 20, 100_000, /20/, (rig, size) => task(rig, { checks: checks(size) })],
    ["rounds", 10, 200, /10/, (rig, size) => task(rig, { rounds: size })],
    ["seconds of a turn", DAY, 4e9, /24 hours|86,?400/, (rig, size) => task(rig, { timeout: size })],
    [
      "bytes of a message",
      16 * KB,
      FAR,
      /16 KB/,
      (rig, size) =>
        team(rig, { type: "message", to: { type: "member", member: 1 }, text: text(size), awaits_reply: false }),
    ],
  ],
  ledger: [
    ["tasks", 500, null, /500/, longTasks],
    ["criteria", 20, 100_000, /20/, (rig, size) => longTask(rig, { criteria: checks(size) })],
    [
      "needs",
      50,
      1_000_000,
      /50/,
      async (rig, size) => {
        await longTasks(rig, 51);
        await longTask(rig, { needs: times(size, (index) => index + 1) });
      },
    ],
    ["checkpoints", 500, null, /500/, upTo((rig, index) => checkpoint(rig, `Step ${index}`))],
    ["bytes of a goal", 16 * KB, FAR, /16 KB/, (rig, size) => longTask(rig, { goal: text(size) })],
    ["bytes of a checkpoint", 4 * KB, FAR, /4 KB/, (rig, size) => checkpoint(rig, text(size))],
    ["bytes of the next step", KB, FAR, /1 KB/, (rig, size) => longTask(rig, { next_step: text(size) })],
    [
      "bytes of a statement",
      KB,
      FAR,
      /1 KB/,
      (rig, size) => longTask(rig, { criteria: [{ type: "attest", statement: text(size) }] }),
    ],
  ],
  gates: [
    ["checks", 20, 100_000, /20/, (rig, size) => gate(rig, { checks: checks(size) })],
    [
      "bytes of a command",
      4 * KB,
      FAR,
      /4 KB/,
      (rig, size) => gate(rig, { checks: [{ type: "command", command: text(size), timeout: 60 }] }),
    ],
    [
      "seconds",
      DAY,
      4e9,
      /86,?400/,
      (rig, size) => gate(rig, { checks: [{ type: "command", command: "true", timeout: size }] }),
    ],
    ["globs to skip", 100, 100_000, /100/, (rig, size) => gate(rig, { skip: times(size, (index) => `d${index}/**`) })],
    ["rounds", 10, 200, /10/, (rig, size) => gate(rig, { rounds: size })],
  ],
  "review-gates": [
    ["seconds", DAY, 4e9, /86,?400/, (rig, size) => gate(rig, review({ timeout: size }))],
    [
      "risky paths",
      100,
      100_000,
      /100/,
      async (rig, size) =>
        rig.reins(
          "gate",
          await theSession(rig),
          "advisory",
          "--review",
          "risk",
          ...times(Math.min(size, 10_000), (index) => `--risk-path=d${index}`),
        ),
    ],
  ],
  workflows: [
    [
      "bytes of a file",
      256 * KB,
      HUGE,
      /256 KB/,
      (rig, size) =>
        size > MB
          ? rig.reins("workflow", "check", sparse(rig.beside("flow.toml"), size))
          : workflow(rig, padded(step("a"), size)),
    ],
    ["steps", 200, 6000, /200/, (rig, size) => workflow(rig, steps(size))],
    [
      "inputs",
      50,
      15_000,
      /50/,
      (rig, size) => workflow(rig, times(size, (index) => `[input.i${index}]\n`).join("") + step("a")),
    ],
    ["characters of a name", 40, 200_000, /40/, (rig, size) => workflow(rig, step("n".repeat(size)))],
    [
      "bytes of a command line",
      4 * KB,
      200_000,
      /4 KB/,
      (rig, size) => workflow(rig, `[[step]]\nid = "a"\nrun = "${text(size)}"`),
    ],
    [
      "bytes of an input",
      32 * KB,
      120_000,
      /32 KB/,
      (rig, size) =>
        rig.reins(
          "workflow",
          "run",
          write(rig.beside("flow.toml"), `[input.a]\n${step("a")}`),
          "--access",
          "full",
          "--input",
          `a=${text(size)}`,
        ),
    ],
    [
      "needs",
      50,
      199,
      /50/,
      (rig, size) =>
        workflow(rig, steps(size) + step("last", `needs = ${JSON.stringify(times(size, (index) => `s${index}`))}`)),
    ],
    ["retries", 10, 4e9, /10/, (rig, size) => workflow(rig, step("a", `retries = ${size}`))],
    ["seconds of a step", DAY, 4e9, /24 hours|86,?400/, (rig, size) => workflow(rig, step("a", `timeout = ${size}`))],
    ["parallel", 8, 4e9, /8/, (rig, size) => workflow(rig, `parallel = ${size}\n${step("a")}`)],
  ],
  schedules: [
    ["schedules", 50, null, /50/, upTo((rig, index) => schedule(rig, `s${index}`, "Report"))],
    ["bytes of a prompt", 64 * KB, 4 * MB, /64 KB/, (rig, size) => schedule(rig, `s${size}`, text(size))],
    ["days between runs", 365, 1e18, /365/, (rig, size) => schedule(rig, `s${size}`, "Report", `every ${size}d`)],
  ],
  worktrees: [
    [
      "things to copy",
      200,
      100_000,
      /200/,
      (rig, size) => worktrees(rig, { copy: times(size, (index) => `f${index}`) }),
    ],
    ["seconds of the set-up", DAY, 4e9, /86,?400/, (rig, size) => worktrees(rig, { timeout: size })],
    [
      "bytes of project.toml",
      256 * KB,
      HUGE,
      /256 KB/,
      (rig, size) => {
        sparse(join(rig.project, ".reins/project.toml"), size, padded("[worktree]", 256 * KB));
        return rig.call("worktree_settings", { project: rig.project });
      },
    ],
  ],
};
