import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { script } from "../journeys/support/programs";
import { textOf } from "../journeys/support/workbench";
import { test } from "./support/mounts";
import { refusal, write } from "./support/rig";
import { openWindow } from "./support/window";

const FULL = { code: "disk_full", hint: expect.stringContaining("Free some space") };
const ENDLESS = { text: "word ", repeat: 100_000, delay_ms: 10 };
const UNDO = { target: { type: "last", count: 1 }, scope: "both", picks: [], seen: null };
const memoryOf = (text: string) => ({
  cwd: null,
  change: { type: "add", content: { kind: "note", text, why: null, when: null, handoff: null, replaces: null } },
});

test("a disk that fills in mid-stream ends the turn, and all that was shown is saved once there is room", async ({
  rig,
  mounts,
}) => {
  mounts.shrink(rig.home, 16);
  const session = await rig.session();
  await rig.turn(session, "before");
  const ui = await openWindow(rig);
  const pane = ui.pane();
  await rig.send(session, script({ shell: "sleep 600", args: { background: true } }, ENDLESS));
  await textOf(pane.messages.last()).toContain("word word");
  expect(rig.strays()).not.toEqual([]);

  // Or else the write-ahead log would have room to write over for minutes.
  await rig.call("storage_compact");
  const free = mounts.fill(rig.home);
  await pane.turnIs("failed");
  await textOf(pane.timeline).toContain("The disk was full, so the turn was ended. Free some space, then retry");
  await expect.poll(rig.strays).toEqual([]);
  await rig.expectNoSpinning();
  const shown = (await pane.messages.last().innerText()).trim();
  expect((await rig.page(session)).turns.at(-1)?.status, "the end is not saved yet").toBe("running");

  await ui.page.reload();
  if (!(await pane.timeline.isVisible())) await ui.sessions.click();
  await pane.turnIs("failed");
  expect((await pane.messages.last().innerText()).trim()).toBe(shown);
  await pane.prompt.fill("no room for this");
  await pane.prompt.press("Enter");
  await textOf(ui.page.getByRole("alert")).toContain("The disk is full. Free some space");
  expect(await pane.prompt.inputValue()).toBe("no room for this");

  free();
  expect((await rig.ended(session)).status).toBe("failed");
  expect((await rig.texts(session, "message")).at(-1)?.trim()).toBe(shown);
  await rig.call("settings_set", { key: ["language"], value: "zh" });
  await textOf(pane.timeline).toContain("磁盘已满，本轮已结束。请释放一些空间后重试");
  expect((await rig.turn(session, script({ text: "after" }))).status).toBe("completed");
  await rig.expectSound();
});

test("`reins run` says so and exits, and the next start finds the prompt and goes on", async ({ rig, mounts }) => {
  mounts.shrink(rig.home, 16);
  const ballast = join(rig.home, "ballast");
  const fills = script({ shell: `cat /dev/zero > '${ballast}'` }, ENDLESS);
  const { message } = await refusal(rig.reins("run", "--harness", "reins", "--access", "full", fills));
  const { session, status, failure } = JSON.parse(message.trim().split("\n").at(-1) ?? "");
  expect([status, failure.message]).toEqual(["failed", expect.stringMatching(/is full.*Free some space/)]);
  expect(rig.strays()).toEqual([]);

  mounts.run("rm", ballast);
  await rig.reins("run", "--session", session, script({ text: "again" }));
  expect(await rig.json("session", "show", session)).toMatchObject({
    turns: [{ prompt: fills, status: "interrupted" }, { text: "again" }],
  });
  await rig.expectSound();
});

test("settings and memory are refused and stay whole, and are saved once there is room", async ({ rig, mounts }) => {
  mounts.shrink(rig.home, 16);
  await rig.call("memory_change", memoryOf("The first note"));
  const files = () =>
    ["settings.toml", "memory/notes.md"].map((name) => readFileSync(mounts.inside(join(rig.home, name)), "utf8"));
  const changes = [
    () => rig.call("settings_set", { key: ["text_size"], value: 17 }),
    () => rig.call("memory_change", memoryOf("Another thing to keep")),
    () => rig.call("paste_add", { text: "pasted" }),
    () => rig.call("storage_back_up", { path: null }),
  ];
  const before = files();
  const free = mounts.fill(rig.home);
  for (const change of changes) expect(await refusal(change()), `${change}`).toMatchObject(FULL);
  expect(files()).toEqual(before);

  free();
  for (const change of changes) await change();
  expect(files()).toEqual([
    expect.stringContaining("text_size = 17"),
    expect.stringMatching(/first note.*Another thing/s),
  ]);
});

test("a server that starts on a full disk says so, and works once there is room", async ({ rig, mounts }) => {
  mounts.shrink(rig.home, 16);
  await rig.reins("run", "--harness", "reins", "before");
  // SQLite makes this afresh, and then even reading needs room.
  mounts.run("rm", "-f", join(rig.home, "reins.db-shm"));
  const free = mounts.fill(rig.home);
  expect(await refusal(rig.reins("session", "list"))).toMatchObject(FULL);
  expect(await refusal(rig.session())).toMatchObject(FULL);
  await rig.expectNoSpinning();

  free();
  expect((await rig.turn(await rig.session(), "after")).status).toBe("completed");
  expect(await rig.json("session", "list")).toMatchObject([{ title: "after" }, { title: "before" }]);
});

test("a snapshot that finds no room costs the turn only its undo", async ({ rig, mounts }) => {
  mounts.shrink(rig.home, 16);
  const session = await rig.session();
  await rig.turn(session, "before");
  write(join(rig.project, "noise"), randomBytes(1_500_000));
  const free = mounts.fill(rig.home, 900_000);
  const { status, snapshots } = await rig.turn(session, "with no room");
  expect([status, snapshots.no_undo]).toEqual(["completed", { type: "disk_full" }]);

  free();
  await rig.turn(session, script({ shell: "rm noise" }, { text: "Removed" }));
  await rig.call("undo_apply", { session, request: UNDO });
  expect(readFileSync(join(rig.project, "noise")).length).toBe(1_500_000);
});

for (const disk of ["project", "home"] as const) {
  test(`an undo does all or nothing, wherever the ${disk}'s disk runs out`, async ({ rig, mounts }) => {
    for (const name of "abcdef") write(join(rig.project, name), randomBytes(40_000));
    mounts.shrink(rig[disk], 16);
    const project = mounts.inside(rig.project);
    const names = () => readdirSync(project).filter((name) => name !== "ballast");
    const tree = () => names().map((name) => [name, readFileSync(join(project, name), "base64")]);
    const original = tree();
    const session = await rig.session();
    await rig.turn(session, script({ shell: "rm a b c; for f in d e f g; do echo new > $f; done" }, { text: "Done" }));
    const changed = tree();

    let spare = 0;
    for (; ; spare += disk === "home" ? 32_768 : 8192) {
      const free = mounts.fill(rig[disk], spare);
      const error = await refusal(rig.call("undo_apply", { session, request: UNDO })).catch(() => null);
      const now = tree();
      free();
      if (!error) break;
      expect(error, `with ${spare} bytes free`).toMatchObject({ code: "disk_full" });
      expect(now, `with ${spare} bytes free`).toEqual(changed);
      expect((await rig.page(session)).turns[0]?.undone.files).toBe(false);
    }
    expect(spare).toBeGreaterThan(0);
    expect(tree()).toEqual(original);
    await rig.expectSound();
  });
}

test("a read-only home is refused with the way out, and is as it was afterwards", async ({ rig, mounts }) => {
  await rig.reins("run", "--harness", "reins", "before");
  mounts.protect(rig.home);
  for (const command of [["session", "list"], ["run", "hello"], ["serve"]]) {
    const error = await refusal(rig.reins(...command));
    expect(error).toEqual({
      code: "read_only",
      message: expect.stringContaining(rig.home),
      hint: expect.stringContaining("REINS_HOME"),
    });
  }
  mounts.run("umount", rig.home);
  expect(await rig.json("session", "list")).toMatchObject([{ title: "before" }]);
  await rig.expectSound();
});

test("a home that turns read-only under the window refuses changes, and takes them again afterwards", async ({
  rig,
  mounts,
}) => {
  const { session } = JSON.parse((await rig.reins("run", "--harness", "reins", "before")).split("\n")[0] ?? "");
  await rig.call("settings_set", { key: ["language"], value: "zh" });
  const ui = await openWindow(rig);
  mounts.protect(rig.home);
  expect(await refusal(rig.call("settings_set", { key: ["text_size"], value: 17 }))).toMatchObject({
    code: "read_only",
  });
  expect(await refusal(rig.call("memory_change", memoryOf("A note")))).toMatchObject({ code: "read_only" });
  await ui.pane().prompt.fill("meanwhile");
  await ui.pane().prompt.press("Enter");
  await textOf(ui.page.locator("body")).toMatch(/该位置是只读的。请使其可写后重试。/);
  await rig.expectNoSpinning();

  mounts.run("umount", "--lazy", rig.home);
  expect((await rig.turn(session, "after")).status).toBe("completed");
  await rig.expectSound();
});
