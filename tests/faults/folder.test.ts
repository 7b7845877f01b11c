import { existsSync, mkdirSync, readdirSync, readlinkSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { script } from "../journeys/support/programs";
import { textOf } from "../journeys/support/workbench";
import { promptOf, refusal, test, write } from "./support/rig";
import { openWindow } from "./support/window";

const GONE = { code: "folder_gone", hint: expect.stringContaining("Put it back") };
const UNDO = { target: { type: "last", count: 1 }, scope: "both", picks: [], seen: null };

test("between turns, prompts and undo are refused until the folder is back", async ({ rig }) => {
  const session = await rig.session();
  await rig.turn(session, script({ write: { path: "a.txt", content: "a" } }, { text: "Wrote it" }));
  const ui = await openWindow(rig);
  const pane = ui.pane();
  renameSync(rig.project, rig.beside("moved"));

  expect(await refusal(rig.call("undo_apply", { session, request: UNDO }))).toMatchObject(GONE);
  await pane.prompt.fill("meanwhile");
  await pane.prompt.press("Enter");
  await textOf(ui.page.getByRole("alert")).toContain("This session’s folder is gone. Put it back");
  await rig.call("settings_set", { key: ["language"], value: "zh" });
  await textOf(ui.page.getByRole("alert")).toContain("此会话的文件夹已不存在。请将其放回原处后重试。");
  expect(await pane.prompt.inputValue()).toBe("meanwhile");
  await rig.expectNoSpinning();
  expect(existsSync(rig.project)).toBe(false);

  renameSync(rig.beside("moved"), rig.project);
  await rig.call("undo_apply", { session, request: UNDO });
  expect(readdirSync(rig.project)).toEqual([]);
  expect((await rig.turn(session, "after")).status).toBe("completed");
});

test("in mid-turn, the turn ends and says so, nothing makes the folder again, and the queue waits", async ({ rig }) => {
  write(join(rig.project, "kept.txt"), "kept");
  const session = await rig.session();
  const waits = { shell: `touch ../begun; until [ -e '${rig.beside("go")}' ]; do sleep 0.05; done` };
  await rig.send(
    session,
    script(waits, { write: { path: "src/new.txt", content: "x" } }, { shell: "ls" }, { text: "Done" }),
  );
  await rig.call("queue_change", { session, change: { type: "add", prompt: promptOf(script({ text: "Queued" })) } });
  await expect.poll(() => existsSync(rig.beside("begun"))).toBe(true);
  renameSync(rig.project, rig.beside("moved"));
  write(rig.beside("go"), "");

  expect((await rig.ended(session)).snapshots.no_undo).toMatchObject({ type: "failed" });
  expect(await rig.notices(session)).toEqual(["folder_gone"]);
  await expect.poll(async () => (await rig.page(session)).queue.paused).toMatchObject({ error: GONE });
  expect([existsSync(rig.project), rig.strays()]).toEqual([false, []]);
  await rig.expectNoSpinning();

  renameSync(rig.beside("moved"), rig.project);
  await rig.call("queue_change", { session, change: { type: "resume" } });
  await expect.poll(() => rig.texts(session, "message")).toEqual(["Done", "Queued"]);
  expect(readdirSync(rig.project)).toEqual(["kept.txt"]);
});

const WAYS_TO_GO = {
  moved: (from: string, to: string) => renameSync(from, to),
  deleted: (from: string) => rmSync(from, { recursive: true }),
};

for (const [how, takeAway] of Object.entries(WAYS_TO_GO)) {
  test(`a harness does not stay in a folder that was ${how} once another is in its place`, async ({ rig }) => {
    await rig.addBadHarness();
    const session = await rig.session("bad");
    await rig.turn(session, "before");
    takeAway(rig.project, rig.beside("moved"));
    mkdirSync(rig.project);
    expect((await rig.turn(session, "after")).status).toBe("completed");
    expect(new Set(rig.strays().map((pid) => readlinkSync(`/proc/${pid}/cwd`)))).toEqual(new Set([rig.project]));
  });
}
