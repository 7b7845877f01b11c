// Operations on memory, tasks, workflows, rules and skills. The big size is at or near each one's limit.

import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { type Operation, type World, write } from "./world";

const numbers = (count: number) => Array.from({ length: count }, (_, index) => index + 1);

const homeOf = ({ lab }: World) => `${lab.facts.env.REINS_HOME}`;

/** A paused team whose tasks each need the one before. */
async function teamOf(world: World, tasks: number) {
  const session = await world.newSession(world.smallProject);
  const act = (action: object) => world.call<{ task: number }>("team_act", { session, action });
  const add = async (need: number) => {
    const task = {
      title: "",
      prompt: "Mend the cache",
      needs: need ? [need] : [],
      checks: [],
      rounds: 1,
      timeout: 600,
    };
    assert.equal((await act({ type: "add_task", task, owner: null })).task, need + 1);
  };
  await act({ type: "pause" });
  for (const id of numbers(tasks)) await add(id - 1);
  return { session, add };
}

export const FEATURES: Operation[] = [
  {
    name: "recalling a memory",
    against: "entries",
    job: "linear",
    async prepare({ call, smallProject: cwd, times }) {
      const content = {
        kind: "decision",
        text: "Deploy on Mondays",
        why: null,
        when: null,
        handoff: null,
        replaces: null,
      };
      const { path } = await call<{ path: string }>("memory_change", { cwd, change: { type: "add", content } });
      const entry = (n: number) => `- Service s${n} keeps table t${n} in region r${n}, behind queue q${n}\n`;
      appendFileSync(
        path,
        numbers(300 * times)
          .map(entry)
          .join(""),
      );
      return async () =>
        assert.equal((await call<{ entries: unknown[] }>("memory_read", { cwd, query: "mondays" })).entries.length, 1);
    },
  },
  {
    name: "a ledger's checkpoint, and reading it",
    against: "tasks",
    job: "linear",
    async prepare({ call, smallProject: cwd, times }) {
      const change = (change: object) => call("ledger_change", { cwd, change });
      for (const id of numbers(50 * times)) {
        const draft = {
          title: `Task ${id}`,
          goal: "Mend the cache",
          next_step: "",
          criteria: [],
          needs: id > 1 ? [id - 1] : [],
        };
        await change({ type: "open", draft });
      }
      return async (round) => {
        await change({
          type: "act",
          task: 1,
          action: { type: "progress", checkpoint: `Step ${round}`, next_step: null },
        });
        const { tasks } = await call<{ tasks: unknown[] }>("ledger_read", { cwd, session: null, task: 1 });
        assert.equal(tasks.length, 50 * times);
      };
    },
  },
  {
    // The scheduler then looks at every task.
    name: "adding a task to a team",
    against: "tasks",
    job: "linear",
    async prepare(world) {
      let tasks = 45 * world.times;
      const { add } = await teamOf(world, tasks);
      return () => add(tasks++);
    },
  },
  {
    name: "replaying a team to its last step",
    against: "tasks",
    job: "linear",
    async prepare(world) {
      const { session } = await teamOf(world, 50 * world.times);
      return async () => {
        const step = (await world.call<unknown[]>("team_steps", { session })).length;
        assert.equal(
          (await world.call<{ tasks: unknown[] }>("team_get", { session, step })).tasks.length,
          50 * world.times,
        );
      };
    },
  },
  {
    name: "a workflow of commands",
    against: "steps",
    job: "linear",
    rounds: 3,
    prepare(world) {
      const step = (n: number) => `[[step]]\nid = "s${n}"\nneeds = [${n > 1 ? `"s${n - 1}"` : ""}]\nrun = "true"\n`;
      write(
        join(homeOf(world), "workflows/chain.toml"),
        numbers(20 * world.times)
          .map(step)
          .join("\n"),
      );
      // It fails unless every step has passed.
      return () => world.lab.reins("workflow", "run", "chain", "--cwd", world.smallProject);
    },
  },
  {
    name: "listing rules, and routing a task",
    against: "documents",
    job: "linear",
    prepare(world) {
      for (const n of numbers(10 * world.times)) {
        write(join(homeOf(world), `rules/topic-${n}.md`), `# Topic ${n}\n\n${"Keep the cache warm.\n".repeat(50)}`);
      }
      return async () => {
        const args = { cwd: world.smallProject, query: { task: "Mend the cache", mode: null } };
        assert(
          (await world.call<{ book: { documents: unknown[] } }>("rules_read", args)).book.documents.length >=
            10 * world.times,
        );
      };
    },
  },
  {
    name: "listing skills",
    against: "skills",
    job: "linear",
    prepare(world) {
      for (const n of numbers(50 * world.times)) {
        const manifest = `---\nname: skill-${n}\ndescription: Does job ${n}\n---\n\nDo it.\n`;
        write(join(`${world.lab.facts.env.HOME}`, `.agents/skills/skill-${n}/SKILL.md`), manifest);
      }
      return async () =>
        assert.equal(
          (await world.call<{ skills: unknown[] }>("skill_list", { cwd: null })).skills.length,
          50 * world.times,
        );
    },
  },
];
