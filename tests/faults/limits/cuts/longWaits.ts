// Timeouts of minutes, on a clock that libfaketime speeds up. Like the short ones, they run side by side.

import { link } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { script } from "../../../journeys/support/programs";
import { deafTo, holding } from "../../support/holding";
import { refusal, write } from "../../support/rig";
import { delegating, ENDLESS_TASK, ended, failingAt, run, saying, takes } from "../../support/stalls";
import { CAPS, type Cuts, MB, text } from "../limit";
import { manifest } from "../setup";

export const SPEED = 40;
const SILENT = /silen|nothing|timed out|no answer/i;

const spedUp = (minutes: number) => (minutes * 60) / SPEED;

/** They take no room, and are made without holding up the servers of the other tests. */
async function copies(file: string, count: number) {
  for (let index = 0; index < count; index++) await link(file, join(file, `../${index}`));
}

/** A server on loopback that begins its answer, and is never silent for long. */
const dripping = (work: (host: string) => Promise<unknown>) =>
  saying("HTTP/1.1 200 OK\r\ncontent-length: 100000\r\n\r\n", work, async (socket) => {
    while (socket.writable && socket.write(" ")) await sleep(20);
  });

export const LONG_WAITS: Cuts = {
  "for a local model that is silent, after 30 minutes": (rig) =>
    saying("", async (host) => {
      expect(await takes(spedUp(30), await failingAt(rig, `http://${host}`, 0))).toMatch(SILENT);
    }),

  "for a package of a skin, after 15 minutes": (rig) =>
    dripping(async (host) => {
      const skin = { ...JSON.parse(manifest()), url: `http://${host}/a.zip`, sha256: "0".repeat(64) };
      write(rig.beside("catalog/index.json"), JSON.stringify({ format: 1, name: "Slow", skins: [skin] }));
      await rig.reins("skin", "catalog", "add", rig.beside("catalog"));
      expect((await takes(spedUp(15), () => refusal(rig.reins("skin", "install", "a")))).message).toMatch(/a\.zip/);
    }),

  // Only the proxy, which is on loopback, is asked for this host.
  "for a remote model that is silent, after 10 minutes": (rig) =>
    saying("", async (host) => {
      rig.lab.under = [...rig.lab.under, "env", `http_proxy=http://${host}`];
      expect(await takes(spedUp(10), await failingAt(rig, "http://model.invalid", 0))).toMatch(SILENT);
    }),

  async "for another process to undo, after 10 minutes"(rig) {
    const { under } = rig.lab;
    rig.lab.under = CAPS;
    const session = await rig.session();
    await rig.send(session, script({ shell: "echo new > a" }, { text: "Done" }));
    await ended(rig, session);
    rig.lab.under = under;
    await deafTo(rig, "undo_apply", async () => {
      expect((await takes(spedUp(10), () => refusal(rig.reins("undo", session)))).code).toBe("unconfirmed");
    });
  },

  async "for other upkeep of the home, after 5 minutes"(rig) {
    await rig.reins("session", "list");
    await holding(rig, "upkeep.lock", "exclusive", async () => {
      expect((await takes(spedUp(5), () => refusal(rig.reins("storage", "backup")))).code).toBe("storage_busy");
    });
    await rig.reins("storage", "backup");
  },

  async "of the built-in harness's tool for a delegate, after 10 minutes"(rig) {
    const session = await rig.session();
    const steps = script({ tool: "delegate", args: ENDLESS_TASK }, { text: "Done" });
    await takes(spedUp(10), () => delegating(rig, session, steps));
    expect((await rig.texts(session, "tool")).join()).toMatch(/still running/i);
  },

  async "for a walk of a project, after 4 s"(rig) {
    await copies(write(join(rig.project, "first"), ""), 60_000);
    const found = await rig.call("files_find", { cwd: rig.project, query: "1", limit: 1 });
    expect(found).toMatchObject({ complete: false, files: [{}] });
  },

  async "for a search, after 30 s"(rig) {
    await copies(write(rig.beside("files/first"), `${text(79)}\n`.repeat(MB / 80)), 30_000);
    const steps = script({ tool: "grep", args: { pattern: "\\w{9}", path: rig.beside("files") } }, { text: "Done" });
    expect(await takes(spedUp(0.5), () => run(rig, steps))).toContain("Time ran out");
  },

  async "for a command, after 2 minutes"(rig) {
    expect(await takes(spedUp(2), () => run(rig, script({ shell: "sleep infinity" }, { text: "Done" })))).toMatch(
      /120 s/,
    );
  },

  "for the index of a catalog of skins, after 2 minutes": (rig) =>
    dripping((host) =>
      takes(spedUp(2), () => refusal(rig.reins("skin", "catalog", "add", `http://${host}/index.json`))),
    ),
};
