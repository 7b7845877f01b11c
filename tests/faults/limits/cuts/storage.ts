// Outputs, images and automatic backups.

import { randomBytes } from "node:crypto";
import { appendFileSync, chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type { Backups, Image, StorageCheck, StorageReport } from "../../../../ui/src/kernel/bindings";
import { addAgent, played } from "../../support/agent";
import { sql } from "../../support/database";
import { png, sparse, zip } from "../../support/files";
import { type Rig, write } from "../../support/rig";
import { type Cuts, KB, MB } from "../limit";
import { refuseIfFailed } from "../sessions";

const GB = 1e9;

const calls = async (rig: Rig, session: string) =>
  (await rig.page(session)).items.filter(({ item }) => item.kind.type === "tool");

/** Only Codex's protocol streams an output in parts, and so can pass the limit on a line. */
const STREAMING_CODEX = `
import { createInterface } from "node:readline";
const send = (message) => new Promise((sent) => process.stdout.write(JSON.stringify(message) + "\\n", sent));
const tell = (method, more) => send({ method, params: { threadId: "a", turnId: "t", ...more } });
const item = { type: "commandExecution", id: "c", command: "make", commandActions: [] };
if (process.argv.includes("--version")) process.exit();
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method } = JSON.parse(line);
  if (id !== undefined) await send({ id, result: { thread: { id: "a" }, turn: { id: "t" }, model: "m", data: [] } });
  if (method !== "turn/start") continue;
  await tell("turn/started", { turn: { id: "t", status: "inProgress" } });
  await tell("item/started", { item: { ...item, status: "inProgress" } });
  for (let part = 1; part <= line.match(/megabytes:(\\d+)/)[1]; part++) {
    await tell("item/commandExecution/outputDelta", { itemId: "c", delta: String(part).padStart(${MB}, "word ") });
  }
  await tell("item/completed", { item: { ...item, status: "completed", exitCode: 0 } });
  await tell("turn/completed", { turn: { id: "t", status: "completed" } });
}`;

/** An automatic backup from some days ago, of about this size. */
function oldBackup(home: string, days: number, bytes: number, sessions: string[] = []) {
  const manifest = {
    format: 1,
    schema: 1,
    reason: "automatic",
    at: Date.now() - days * 86_400_000,
    sessions: sessions.length,
  };
  const path = sparse(join(home, `backups/${days}.zip`), bytes);
  appendFileSync(
    path,
    zip({ "backup.json": JSON.stringify(manifest), "sessions.json": JSON.stringify(sessions) }, undefined, bytes),
  );
  return path;
}

/** Erasing a session that a backup holds has a new one taken at once, where the clock would take 20 minutes. */
export async function backUp(rig: Rig, home = rig.home) {
  const session = await rig.session();
  oldBackup(home, 9, 0, [session]);
  await rig.call("session_mark", { session, mark: "deleted", on: true });
  await rig.call("session_erase", { session });
  return (await rig.call<Backups>("storage_backups")).backups.filter(({ at }) => at > Date.now() - 3_600_000);
}

export const STORAGE: Cuts = {
  async "an output of over 64 KB to its last 8 KB, running or ended, with the rest in parts of 64 KiB"(rig) {
    await addAgent(
      rig,
      `await call(1, { content: output("x".repeat(${64 * KB})) });
      await call(2, { content: output("Walrus".padStart(${10 * MB}, "x")) });
      await call(3, { status: "in_progress", content: output("Walrus".padStart(${64 * KB + 1}, "x")) });
      await new Promise(() => {})`,
    );
    const session = await rig.session("other");
    await rig.send(session, "hello");
    await expect
      .poll(async () => (await calls(rig, session)).map(({ text }) => text.length))
      .toEqual([64 * KB, 8 * KB, 8 * KB]);
    const [, ended, running] = await calls(rig, session);
    for (const call of [ended, running]) expect(call?.text).toMatch(/Walrus$/);
    expect(ended?.item.full_text?.bytes).toBe(10 * MB);
    expect(await rig.call<string>("blob_part", { id: ended?.item.full_text?.id, index: 3 })).toHaveLength(64 * KB);
  },

  async "one tool's output to 64 MB"(rig) {
    const path = write(rig.beside("codex.mjs"), `#!${process.execPath}${STREAMING_CODEX}`);
    chmodSync(path, 0o755);
    await rig.call("settings_set", { key: ["harness", "codex", "path"], value: path });
    for (const [sent, kept] of [
      [64, 64],
      [65, 32],
      [1000, 32 + ((1000 - 65) % 33)],
    ]) {
      const session = await rig.session("codex");
      refuseIfFailed(await rig.turn(session, `megabytes:${sent}`));
      const [call] = await calls(rig, session);
      expect([(call?.item.full_text?.bytes ?? 0) / MB, call?.text.match(/\d+$/)?.[0]]).toEqual([kept, `${sent}`]);
    }
  },

  async "an image to 2,000 pixels a side and 3.5 MB"(rig) {
    async function kept(picture: Buffer) {
      const { blob } = await rig.call<Image>("image_add", { name: "a.png", base64: picture.toString("base64") });
      const bytes = Buffer.from(await rig.call<string>("blob_read", { id: blob.id }), "base64");
      return { width: bytes.readUInt32BE(16), height: bytes.readUInt32BE(20), bytes: bytes.length };
    }
    expect(await kept(png(10_000, 5000))).toMatchObject({ width: 2000, height: 1000 });
    expect(await kept(Buffer.concat([png(2000, 2000)], 3_500_000))).toEqual({
      width: 2000,
      height: 2000,
      bytes: 3_500_000,
    });
    expect((await kept(Buffer.concat([png(8, 8)], 3_500_001))).bytes).toBeLessThan(3_500_000);
    // Noise is what packs worst.
    expect((await kept(png(2000, 2000, randomBytes))).bytes).toBeLessThanOrEqual(3_500_000);
  },

  async "automatic backups to 2 GB together"(rig) {
    const [fits, passes] = [oldBackup(rig.home, 2, 1.99 * GB), oldBackup(rig.home, 3, 0.01 * GB)];
    expect(await backUp(rig)).toHaveLength(1);
    expect([fits, passes].map(existsSync)).toEqual([true, false]);
  },

  async "automatic backups to none, for a home of over 2 GB"(rig) {
    const session = await played(
      rig,
      `for (let id = 0; id < 100; id++) await call(crypto.randomUUID(), { content: output(crypto.randomUUID().padEnd(10_000_000, "\\nword")) })`,
    );
    const isTooBig = async () =>
      (await rig.call<StorageReport>("storage_report", { cwd: null, limit: 1 })).too_big_to_back_up;
    expect(await isTooBig()).toBe(false);
    // One process would come near its cap on processor time.
    await rig.kill();
    await rig.turn(session, "again");
    expect(await isTooBig()).toBe(true);
    expect(await backUp(rig)).toEqual([]);
  },

  async "the database that compaction writes afresh to 32 MB"(rig) {
    await rig.turn(await rig.session(), "hello");
    await rig.kill();
    sql(rig, "CREATE TABLE ballast (bytes)");
    // SQLite counts a VACUUM as a change of the schema.
    const repacks = async (more: number) => {
      sql(rig, `INSERT INTO ballast VALUES (zeroblob(${more}))`);
      const before = sql(rig, "PRAGMA schema_version");
      await rig.reins("storage", "compact");
      return sql(rig, "PRAGMA schema_version") > before;
    };
    expect([await repacks(31 * MB), await repacks(MB)]).toEqual([true, false]);
  },

  async "the search index that is made again beside a turn to 16 MB"(rig) {
    await addAgent(rig, `await say("Working"); await new Promise(() => {})`);
    const session = await rig.session("other");
    await rig.send(session, "hello");
    await expect.poll(() => rig.texts(session, "message")).toEqual(["Working"]);
    const repairs = async (bytes: number) => {
      // An entry that belongs to nothing, and a block that no segment names.
      sql(rig, "REPLACE INTO search_docsize (id, sz) VALUES (1e9, x'01')");
      sql(rig, `REPLACE INTO search_data VALUES (1 << 47, zeroblob(${bytes}))`);
      const { problems } = await rig.call<StorageCheck>("storage_check", { repair: true });
      return problems.find(({ kind }) => kind === "search_index")?.repaired;
    };
    expect([await repairs(15 * MB), await repairs(16 * MB + 1)]).toEqual([true, false]);
    await rig.call("session_stop", { session });
    await rig.ended(session);
    expect(await repairs(16 * MB + 1)).toBe(true);
  },
};
