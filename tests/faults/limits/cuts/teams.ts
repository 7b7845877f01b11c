// Teams, delegates and long tasks.

import { expect } from "vitest";
import type { GivenInstructions, Session, Team, TeamTrajectory } from "../../../../ui/src/kernel/bindings";
import { script } from "../../../journeys/support/programs";
import { countOf } from "../../../journeys/support/workbench";
import { configOf, type Rig, refusal, write } from "../../support/rig";
import { openWindow } from "../../support/window";
import { theRepository } from "../bulk";
import { type Cuts, KB, text, times } from "../limit";
import { tool } from "../sessions";
import { memberOf, team, theTeam } from "../work";
import { committable, touch } from "./files";
import { count } from "./sessions";

const teamOf = (rig: Rig, session: string) => rig.call<Team>("team_get", { session, step: null });

const taskOf = (title: string, prompt = "Work") => ({ title, prompt, needs: [], checks: [], rounds: 2, timeout: 60 });

const soon = { interval: 10 };

export const TEAMS: Cuts = {
  async "a delegate's result to 32 KB"(rig) {
    const session = await rig.session();
    const prompt = script({ text: text(32 * KB + 100) });
    const task = { title: "Work", prompt, needs: [], checks: [], rounds: 2, timeout: 60 };
    await rig.call("team_act", { session, action: { type: "delegate", config: configOf("reins"), task } });
    const result = async () => (await rig.call<Team>("team_get", { session, step: null })).tasks[0]?.progress.result;
    await expect.poll(result).toBeTruthy();
    expect((await result())?.slice(32 * KB)).toBe("\n[100 more bytes left out]");
  },

  async "a team's lanes to the latest 32 children, and the sidebar to four delegates"(rig) {
    const session = await rig.session();
    await rig.turn(session, "hello");
    for (const index of times(40, Number)) {
      const action = { type: "delegate", config: configOf("reins"), task: taskOf(`Job ${index}`) };
      await rig.call("team_act", { session, action });
      await expect.poll(async () => (await teamOf(rig, session)).tasks[index]?.progress.state, soon).toBe("done");
    }
    const { tracks, left_out } = await rig.call<TeamTrajectory>("trajectory_team", { session });
    expect([tracks.length, left_out]).toEqual([1 + 32, 8]);
    expect(tracks.at(-1)?.session).toBe((await teamOf(rig, session)).members.at(-1)?.session);
    const rows = (await openWindow(rig)).page.getByTestId("child-row");
    await countOf(rows).toBe(4);
    expect(await rows.last().textContent()).toContain("Job 39");
  },

  async "one team_add to 64 tasks"(rig) {
    const session = await theTeam(rig);
    const add = (size: number) =>
      tool(rig, "team_add", { tasks: times(size, (index) => ({ name: `t${index}`, prompt: "Work" })) }, session);
    for (const size of [65, 1000]) expect((await refusal(add(size))).message).toContain("at most 64");
    await add(64);
    expect((await teamOf(rig, session)).tasks).toHaveLength(64);
  },

  async "a member's prompt to 16 messages"(rig) {
    for (const index of times(40, Number)) {
      await team(rig, {
        type: "message",
        to: { type: "member", member: 1 },
        text: `Walrus${index}`,
        awaits_reply: false,
      });
    }
    await team(rig, { type: "resume" });
    const now = async () => teamOf(rig, await theTeam(rig));
    await expect
      .poll(async () => (await now()).messages.filter(({ delivered }) => delivered).length)
      .toBeGreaterThanOrEqual(40);
    const prompts = async () => rig.texts(`${(await now()).members[0]?.session}`, "prompt");
    await expect.poll(async () => (await prompts()).map((prompt) => count(prompt, /Walrus/g))).toEqual([16, 16, 8]);
  },

  async "the lead's uncommitted files in a task's prompt to 50"(rig) {
    const cwd = await theRepository(rig);
    touch(cwd, 1000);
    const { id: session } = await rig.call<Session>("session_create", { cwd, config: configOf("reins") });
    for (const action of [
      memberOf("first", { config: configOf("reins") }),
      { type: "add_task", task: taskOf("Work"), owner: 1 },
    ]) {
      await rig.call("team_act", { session, action });
    }
    await expect.poll(async () => (await teamOf(rig, session)).tasks[0]?.progress.state).toBe("done");
    const [prompt] = await rig.texts(`${(await teamOf(rig, session)).members[0]?.session}`, "prompt");
    expect(count(prompt, /^- "\d+"$/gm)).toBe(50);
    expect(prompt).toContain("and 950 more");
  },

  async "what a thread is told to 8 long tasks, and 10 checkpoints of its own"(rig) {
    const change = (change: object) => rig.call("ledger_change", { cwd: rig.project, change });
    for (const index of times(100, Number)) {
      await change({
        type: "open",
        draft: { title: `Walrus${index}`, goal: "Work", next_step: "", criteria: [], needs: [] },
      });
      await change({
        type: "act",
        task: 1,
        action: { type: "progress", checkpoint: `Narwhal${index}`, next_step: null },
      });
    }
    const session = await rig.session();
    await change({ type: "attach", session, task: 1 });
    await rig.turn(session, "hello");
    const [given] = await rig.call<GivenInstructions[]>("session_instructions", { session });
    expect(given?.text.match(/Walrus[1-9]\d*/g)?.sort()).toEqual(times(8, (index) => `Walrus${92 + index}`));
    expect(given?.text.match(/Narwhal\d+/g)?.sort()).toEqual(times(10, (index) => `Narwhal${90 + index}`));
  },

  async "the conflict tasks in a row for one task to 5"(rig) {
    const { id: session } = await rig.call<Session>("session_create", {
      cwd: await committable(rig),
      config: configOf("reins"),
    });
    // Each turn also changes the same line on the team's branch, whose folder it is told.
    const told = rig.beside("folder");
    const shell = `until [ -s ${told} ]; do sleep 0.1; done; echo ours$$ > README; cd "$(cat ${told})"; echo theirs$$ > README; git commit -qam Moved`;
    const steps = [{ shell }, { text: "Done" }];
    // biome-ignore lint/suspicious/noThenProperty: the script names it so
    const task = taskOf("Work", script(...steps, { when: "These files conflict", then: steps }));
    for (const action of [memberOf("first", { config: configOf("reins") }), { type: "add_task", task, owner: 1 }]) {
      await rig.call("team_act", { session, action });
    }
    await expect.poll(async () => (await teamOf(rig, session)).branch).toBeTruthy();
    write(told, (await rig.page(`${(await teamOf(rig, session)).branch?.session}`)).session.cwd);
    const tasks = async () => (await teamOf(rig, session)).tasks;
    await expect
      .poll(async () => (await tasks()).at(-1)?.progress)
      .toMatchObject({ state: "failed", problem: { type: "conflict" } });
    expect(await tasks()).toHaveLength(1 + 5);
  },

  async "a team's budget to 100 turns, 120 minutes and $25, unless it is set"(rig) {
    expect((await teamOf(rig, await theTeam(rig))).budget).toEqual({ turns: 100, minutes: 120, cost_usd: 25 });
  },
};
