// Operations on a home of 1,000 or 10,000 sessions, and on its long session of 10,000 or 100,000 items.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { binary } from "../../journeys/support/programs";
import { CONFIG, type Operation, promptOf, type World } from "./world";

const HOME = "sessions";
const LONG = "items in the session";
const session = "long";
const ANY_SPAN = { lanes: [], kinds: [], statuses: [], marks: [], turn: null, tool: null, items: null };

const turnsOf = async ({ call }: World, session: string) =>
  (await call<{ session: { turns: number } }>("session_page", { session, before: null, limit: 0 })).session.turns;

async function exported(world: World, session: string) {
  const [path, options] = [join(world.lab.facts.root, "export.zip"), { format: "zip", redact: true, language: "en" }];
  const done = await world.socket.done<{ exported: { turns: number } }>("session_export", { session, path, options });
  assert.equal(done.exported.turns, await turnsOf(world, session));
}

export async function diffTurn({ socket }: World, cwd: string, session: string, turn: number) {
  type Update = { type: string; files?: { path: string }[] };
  const args = { cwd, session, scope: { type: "turn", turn } };
  const { files } = await socket.first("review_open", args, (news: Update) =>
    news.type === "begun" ? undefined : news,
  );
  assert.deepEqual(
    files?.map(({ path }) => path),
    ["note.txt"],
  );
}

export async function undoAndRedo({ call }: World, cwd: string, session: string) {
  const note = () => readFileSync(join(cwd, "note.txt"), "utf8");
  const apply = (target: object) =>
    call("undo_apply", { session, request: { target, scope: "both", picks: [], seen: null } });
  const written = note();
  await apply({ type: "last", count: 1 });
  assert.notEqual(note(), written);
  await apply({ type: "redo" });
  assert.equal(note(), written);
}

export const READING: Operation[] = [
  {
    name: "starting reins, to show a session",
    against: HOME,
    job: "constant",
    prepare: (world) => async () =>
      assert(JSON.parse(await world.lab.reins("session", "show", "short", "--json")).turns[0]),
  },
  {
    name: "listing sessions, on every shelf",
    against: HOME,
    job: "constant",
    prepare: (world) => async () => {
      const list = (shelf: string, cwd: string | null = null) =>
        world.call<unknown[]>("session_list", { shelf, cwd, before: null, limit: 10 });
      assert.equal((await list("current")).length, 10);
      assert((await list("current", world.smallProject)).length > 0);
      for (const shelf of ["pinned", "attention", "busy", "archived", "deleted"]) await list(shelf);
      await world.call("workflow_runs", { cwd: null });
    },
  },
  {
    name: "search for a common word",
    against: HOME,
    job: "constant",
    prepare: (world) => async () =>
      assert.equal((await world.call<unknown[]>("session_search", { query: "request", limit: 30 })).length, 30),
  },
  {
    name: "usage of all time",
    against: HOME,
    job: "linear",
    prepare: (world) => async () => {
      const midnights = [0, Date.now()];
      assert(
        (await world.call<{ total: { turns: number } }>("usage_report", { midnights, by: "model" })).total.turns > 0,
      );
    },
  },
  {
    name: "exporting a short session",
    against: HOME,
    job: "constant",
    prepare: (world) => () => exported(world, "short"),
  },
  {
    name: "opening a session",
    against: LONG,
    job: "constant",
    prepare: (world) => async () => {
      const page = await world.call<{ items: unknown[] }>("session_page", { session, before: null, limit: 80 });
      assert.equal(page.items.length, 80);
    },
  },
  {
    name: "finding text in a session",
    against: LONG,
    job: "linear",
    rounds: 3,
    prepare: (world) => async () =>
      assert((await world.call<unknown[]>("session_find", { session, text: "overloaded" })).length > 0),
  },
  {
    name: "a whole trajectory, with its summary",
    against: LONG,
    job: "linear",
    prepare: (world) => async () => {
      const { end } = await world.call<{ end: number }>("trajectory_get", { session, since: null });
      assert(end > 0);
      await world.call("trajectory_tile", { session, range: { from: 0, to: end, cells: 256 }, filter: ANY_SPAN });
      await world.call("trajectory_summary", { session, turn: null, from: null, to: null });
    },
  },
  {
    name: "exporting a session",
    against: LONG,
    job: "linear",
    rounds: 1,
    prepare: (world) => () => exported(world, session),
  },
];

/** In this order, since each builds on the one before. */
export const WORKING: Operation[] = [
  {
    name: "a handoff's packet",
    against: LONG,
    job: "constant",
    prepare: (world) => async () => {
      const args = { session, to: CONFIG.harness, mode: "continue", account: null };
      assert((await world.call<{ text: string }>("handoff_preview", args)).text.length > 1000);
    },
  },
  {
    name: "a turn",
    against: LONG,
    job: "constant",
    async prepare(world) {
      const request = { to: CONFIG.harness, mode: "continue", prompt: promptOf("Write first") };
      await world.turn(session, () => world.call("handoff_send", { session, request }));
      return (round) => world.note(session, `word-${round}`);
    },
  },
  {
    name: "a turn's diff",
    against: LONG,
    job: "constant",
    async prepare(world) {
      const turn = await turnsOf(world, session);
      return () => diffTurn(world, world.smallProject, session, turn);
    },
  },
  {
    name: "undo and redo of a turn",
    against: LONG,
    job: "constant",
    prepare: (world) => () => undoAndRedo(world, world.smallProject, session),
  },
  {
    name: "deleting a session, and restoring it",
    against: HOME,
    job: "constant",
    prepare: (world) => async () => {
      for (const on of [true, false]) await world.call("session_mark", { session: "thousand", mark: "deleted", on });
    },
  },
];

/** They come last, since they change the size of the home. */
export const RESIZING: Operation[] = [
  {
    // It looks through every page of the database for what is left of the session.
    name: "erasing a session",
    against: HOME,
    job: "linear",
    rounds: 1,
    prepare: (world) => async () =>
      assert.equal((await world.call<{ sessions: number }>("session_erase", { session: "short" })).sessions, 1),
  },
  {
    name: "forking a session",
    against: LONG,
    job: "linear",
    rounds: 1,
    prepare: (world) => async () => {
      const request = { at: null, harness: null, model: null, access: null, worktree: false };
      const fork = await world.socket.done<{ session: { turns: number } }>("session_fork", { session, request });
      assert.equal(fork.session.turns, await turnsOf(world, session));
    },
  },
  {
    name: "import",
    against: "history",
    job: "linear",
    rounds: 1,
    async prepare(world) {
      const args = ["--native", `${world.lab.facts.env.HOME}`, world.smallProject, `${world.costly(20)}`];
      const { turns } = JSON.parse((await promisify(execFile)(binary("reins-history"), args)).stdout);
      return async () => {
        const harnesses = ["claude", "codex", "pi"];
        assert.equal(
          (await world.socket.done<{ report: { turns: number } }>("import_run", { harnesses })).report.turns,
          turns,
        );
      };
    },
  },
];
