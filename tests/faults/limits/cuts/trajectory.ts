// Spans, and what is kept of each.

import { expect } from "vitest";
import type { FindHit, Moment, Span, SpanDetail, TeamTrajectory, Trajectory } from "../../../../ui/src/kernel/bindings";
import { addAgent, played } from "../../support/agent";
import { type Rig, refusal } from "../../support/rig";
import { type Cuts, KB, times } from "../limit";
import { sessionOf } from "./sessions";

const ANY = { lanes: [], kinds: [], statuses: [], marks: [], turn: null, tool: null, items: null };

const spans = (rig: Rig, session: string, kind: string) =>
  rig.call<Span[]>("trajectory_spans", {
    session,
    filter: { ...ANY, kinds: [kind] },
    cursor: { type: "from", at: 0 },
    limit: 1000,
  });

async function bars(rig: Rig, session: string, lane: string) {
  const { tracks } = await rig.call<TeamTrajectory>("trajectory_team", { session });
  return tracks.flatMap(({ bars }) => bars.map(({ span }) => span)).filter((span) => span.lane === lane);
}

export const TRAJECTORY: Cuts = {
  async "the spans that run at once to 256"(rig) {
    await addAgent(
      rig,
      `for (let id = 0; id < 900; id++) await call(id, { status: "in_progress" }); await new Promise(() => {})`,
    );
    const session = await rig.session("other");
    await rig.send(session, "hello");
    const statuses = async () => (await spans(rig, session, "tool")).map(({ status }) => status);
    await expect.poll(statuses).toEqual(times(900, (index) => (index < 900 - 256 ? "stopped" : "running")));
  },

  async "a span's events to the first 38 and the last 2, and each to 32 KB"(rig) {
    const session = await played(
      rig,
      `await call(1, { status: "in_progress", content: output("x".repeat(60_000)) });
      for (let step = 0; step < 500; step++) await change(1, { rawInput: { command: "step" + step } });
      await change(1, { status: "completed" })`,
    );
    const span = (await spans(rig, session, "tool"))[0]?.id;
    const { events, more_events } = await rig.call<SpanDetail>("trajectory_span", { session, span });
    expect([events.length, more_events]).toEqual([40, true]);
    expect(events.findIndex(({ json }) => json.includes("step499"))).toBe(38);
    expect(events.filter(({ cut }) => cut).map(({ json }) => json.length)).toEqual([32 * KB]);
  },

  async "a span's text in playback to its last 8 KB"(rig) {
    const session = await played(rig, `await say("x".repeat(3_000_000) + "Walrus")`);
    const { end } = await rig.call<Trajectory>("trajectory_get", { session, since: null });
    const moment = await rig.call<Moment>("trajectory_moment", { session, at: end, recent: 8 });
    expect(moment.spans.find(({ span }) => span.kind === "message")?.text).toBe("Walrus".padStart(8 * KB, "x"));
  },

  async "a team's lane to the latest 100 turns"(rig) {
    const session = await sessionOf(rig, times(1000, String));
    expect((await bars(rig, session, "prompts")).map(({ turn }) => turn)).toEqual(times(100, (index) => 401 + index));
  },

  async "a team's lane to its long spans, past 127"(rig) {
    const session = await played(rig, `for (let id = 0; id < 127; id++) await call(crypto.randomUUID())`);
    expect(await bars(rig, session, "tools")).toHaveLength(127);
    await rig.turn(session, "again");
    expect(await spans(rig, session, "tool")).toHaveLength(254);
    expect((await bars(rig, session, "tools")).length).toBeLessThan(127);
  },

  async "a chart in the terminal to 1,000 columns"(rig) {
    const session = await sessionOf(rig, ["Hello", "Hi"]);
    const chart = await rig.lab.reins("traj", session, "--width", "1000");
    expect(Math.max(...chart.split("\n").map(({ length }) => length))).toBe(1000);
    for (const width of [39, 1001, 4e9]) {
      expect((await refusal(rig.reins("traj", session, "--width", `${width}`))).message).toMatch(/1,?000/);
    }
  },

  async "a search to the newest 10,000 items that match"(rig) {
    const session = await sessionOf(
      rig,
      times(10_200, (index) => `Walrus ${index}`),
    );
    const items = (await rig.call<FindHit[]>("session_find", { session, text: "walrus" })).map(({ item }) => item);
    const matches = (turn: number | null) =>
      rig.call<number>("trajectory_count", { session, filter: { ...ANY, items, turn }, before: null });
    expect([await matches(null), await matches(100), await matches(101)]).toEqual([10_000, 0, 2]);
  },
};
