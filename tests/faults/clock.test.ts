// libfaketime moves the clock of `reins` alone. The times of files stay true, and so does the monotonic clock.

import { readdirSync, renameSync } from "node:fs";
import { expect } from "vitest";
import type { Paste, Schedules, Session, UsageReport } from "../../ui/src/kernel/bindings";
import { script } from "../journeys/support/programs";
import { findFaketime } from "./support/faketime";
import { test as base, type Rig, refusal, write } from "./support/rig";

const DAY = 24 * 60 * 60 * 1000;

const test = base.extend<{ jump(days: number): void }>({
  async jump({ rig, skip }, use) {
    const library = findFaketime();
    skip(!library, "libfaketime is not installed");
    const file = rig.beside("clock");
    const jump = (days: number) => renameSync(write(`${file}.new`, `${days < 0 ? "" : "+"}${days}d\n`), file);
    jump(0);
    rig.lab.under = [
      "env",
      `LD_PRELOAD=${library}`,
      `FAKETIME_TIMESTAMP_FILE=${file}`,
      "FAKETIME_NO_CACHE=1",
      "FAKETIME_DONT_FAKE_MONOTONIC=1",
      "NO_FAKE_STAT=1",
    ];
    await use(jump);
  },
});

const list = async (rig: Rig, shelf = "current") =>
  (await rig.call<Session[]>("session_list", { shelf, cwd: null, before: null, limit: 50 })).map(({ id }) => id);

/** Starts Reins anew. The tidying that follows a start sends no event, so a slow turn gives it time. */
async function restart(rig: Rig) {
  await rig.kill();
  await rig.call("storage_prune");
  await rig.turn(await rig.session(), script({ shell: "sleep 2" }, { text: "Slept" }));
}

for (const days of [400, -400]) {
  test(`a turn across a jump of ${days} days ends whole, is counted once, and can be undone`, async ({ rig, jump }) => {
    const session = await rig.session();
    await rig.send(session, script({ write: { path: "a.txt", content: "a" } }, { text: "One two three", hold: true }));
    await expect.poll(() => rig.texts(session, "message")).toEqual(["One two three"]);
    jump(days);
    await rig.expectNoSpinning();
    await rig.release();
    const { status, started_at, ended_at, usage } = await rig.ended(session);
    expect([status, Math.round(((ended_at ?? 0) - started_at) / DAY)]).toEqual(["completed", days]);

    const { summary } = await rig.json<{ summary: { ms: number } }>("traj", session);
    expect(summary.ms).toBeGreaterThan(0);
    expect(summary.ms, "a silence counts for an hour at most").toBeLessThan(DAY / 12);
    const midnights = [-401, -200, 200, 401].map((day) => started_at + day * DAY);
    const report = await rig.call<UsageReport>("usage_report", { midnights, by: "harness" });
    expect(report.total).toMatchObject({ turns: 1, tokens: { value: { output: usage.output_tokens } } });

    await rig.reins("undo", session);
    expect(readdirSync(rig.project)).toEqual([]);
    await rig.expectSound();
  });
}

test("an idle harness is neither closed nor stuck by a jump, and sessions are listed by their stamps", async ({
  rig,
  jump,
}) => {
  await rig.addBadHarness();
  const [ahead, other] = [await rig.session("bad"), await rig.session()];
  await rig.turn(ahead, "before");
  const harness = rig.strays();
  jump(400);
  await rig.turn(ahead, "ahead");
  jump(0);
  await rig.turn(other, "now");
  expect(await list(rig)).toEqual([ahead, other]);
  await rig.turn(ahead, "now");
  await rig.turn(other, "later");
  expect(await list(rig)).toEqual([other, ahead]);
  expect(rig.strays()).toEqual(harness);
});

async function leaveThingsThatExpire(rig: Rig) {
  const [session, binned] = [await rig.session(), await rig.session()];
  await rig.turn(session, script({ write: { path: "a.txt", content: "a" } }, { text: "Wrote it" }));
  await rig.turn(binned, "to be deleted");
  await rig.call("session_mark", { session: binned, mark: "deleted", on: true });
  const { blob } = await rig.call<Paste>("paste_add", { text: "never sent" });
  return { session, binned, blob: blob.id };
}

test("a jump forwards throws away no snapshot, deleted session or attachment", async ({ rig, jump }) => {
  const { session, binned, blob } = await leaveThingsThatExpire(rig);
  for (const days of [400, 403, 0]) {
    jump(days);
    await restart(rig);
  }
  expect(await list(rig, "deleted")).toEqual([binned]);
  await rig.call("session_mark", { session: binned, mark: "deleted", on: false });
  await rig.call("blob_read", { id: blob });
  await rig.reins("undo", session);
  expect(readdirSync(rig.project)).toEqual([]);
});

test("they do go once the clock has kept to its new time for a week", async ({ rig, jump }) => {
  const { session, binned, blob } = await leaveThingsThatExpire(rig);
  for (const days of [400, 408]) {
    jump(days);
    await restart(rig);
  }
  const isGone = (work: Promise<unknown>) =>
    work.then(
      () => false,
      () => true,
    );
  await expect.poll(() => isGone(rig.page(binned))).toBe(true);
  await expect.poll(() => isGone(rig.call("blob_read", { id: blob }))).toBe(true);
  expect(await refusal(rig.reins("undo", session, "--files"))).toMatchObject({
    message: expect.stringContaining("pruned"),
  });
});

test("a schedule runs once for a jump forwards, and again after the clock is put right", async ({ rig, jump }) => {
  await rig.reins("cron", "add", "every 6h", "report", "--harness", "reins");
  const runs = async () => (await rig.call<Schedules>("schedule_read", { history: null })).schedules[0];
  const statuses = async () => {
    const { schedules } = await rig.call<Schedules>("schedule_read", { history: (await runs())?.id });
    return schedules[0]?.runs.map((run) => run.status);
  };
  expect(await statuses()).toEqual([]);
  jump(400);
  await expect.poll(statuses).toEqual(["completed"]);
  await rig.expectNoSpinning();
  jump(0);
  await expect.poll(async () => ((await runs())?.next[0] ?? 0) - Date.now()).toBeLessThan(DAY);
  // The scheduler looks at the clock every 30 s, and must have seen it set back.
  await rig.kill();
  expect(await statuses()).toEqual(["completed"]);
  await rig.expectNoSpinning();
  jump(1);
  await expect.poll(statuses).toEqual(["completed", "completed"]);
});
