import { expect, test } from "vitest";
import type { Session, WorkflowStatus } from "@/kernel";
import { newsReader } from "./news";

const RUNNING = { id: "a", state: "running", turns: 1, updated_at: 20, queued: 0, deleted_at: null } as Session;
const DONE: Partial<Session> = { state: "idle", last_status: "completed", unread: true };

function told(...summaries: Partial<Session>[]) {
  const read = newsReader(10);
  return summaries.flatMap((summary) => read({ ...RUNNING, ...summary }) ?? []);
}

test("each request and each end is told once", () => {
  const waiting: Partial<Session> = { state: "waiting" };
  expect(told({}, waiting, waiting, {}, waiting, DONE, { ...DONE, unread: false }, DONE)).toEqual([
    "asks",
    "asks",
    "completed",
  ]);
});

test("a queue is told of when it ends or pauses", () => {
  const failed: Partial<Session> = { ...DONE, turns: 2, last_status: "failed", queued: 1, queue_paused: true };
  expect(told({ ...DONE, queued: 2 }, { turns: 2, queued: 1 }, failed)).toEqual(["failed"]);
});

test("a stop, and an old session that is marked unread, are no news", () => {
  expect(told({ ...DONE, last_status: "cancelled" }, { ...DONE, id: "old", updated_at: 5 })).toEqual([]);
});

test("a workflow's run is told of at each end, also after it was resumed", () => {
  const run = (status: WorkflowStatus): Partial<Session> => ({
    state: "idle",
    turns: 0,
    unread: status !== "running",
    workflow: { name: "release", status, unattended: true },
  });
  const statuses = ["running", "failed", "failed", "running", "cancelled", "running", "passed"] as const;
  expect(told(...statuses.map(run))).toEqual(["failed", "completed"]);
});
