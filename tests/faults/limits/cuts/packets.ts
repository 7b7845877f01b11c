// What a harness is told when it takes over.

import { expect } from "vitest";
import type { Packet } from "../../../../ui/src/kernel/bindings";
import { script } from "../../../journeys/support/programs";
import { played } from "../../support/agent";
import { promptOf, type Rig, refusal } from "../../support/rig";
import { type Cuts, KB, text, times } from "../limit";
import { count, sessionOf } from "./sessions";

const packetOf = (rig: Rig, session: string, mode = "continue") =>
  rig.call<Packet>("handoff_preview", { session, to: "reins", mode, account: null });

export const PACKETS: Cuts = {
  async "a packet to 48 KB"(rig) {
    const session = await sessionOf(
      rig,
      times(1000, (index) => `Walrus ${index} ${text(60 * KB)}`),
    );
    const packet = await packetOf(rig, session);
    expect(Buffer.byteLength(packet.text)).toBeLessThanOrEqual(48 * KB);
    expect(packet.text).toContain("Walrus 999");
    expect(packet.left_out).not.toEqual([]);
  },

  async "a packet to its first prompt and the latest 200"(rig) {
    const session = await sessionOf(
      rig,
      times(2000, (index) => (index % 2 ? "Done" : `Walrus${index / 2}`)),
    );
    const { text } = await packetOf(rig, session, "reanalyze");
    expect([...new Set(text.match(/Walrus\d+/g))]).toEqual(
      [0, ...times(200, (index) => 800 + index)].map((index) => `Walrus${index}`),
    );
  },

  async "a packet to 60 commands, and 300 replies and tool calls"(rig) {
    const session = await played(
      rig,
      `for (let id = 0; id < 2000; id++) { await call(id, { rawInput: { command: "walrus" + id } }); await call("r" + id, { kind: "read" }); }`,
    );
    expect(count((await packetOf(rig, session, "reanalyze")).text, /walrus\d+/g)).toBe(60);
    expect(count((await packetOf(rig, session)).text, /Tool .*/g)).toBe(300);
  },

  async "a packet to 100 steers"(rig) {
    const session = await rig.session();
    await rig.send(session, script({ text: "Working", hold: true }));
    await expect.poll(() => rig.texts(session, "message")).toEqual(["Working"]);
    await rig.call("session_steer", { session, prompt: promptOf(script({ text: "Done" })) });
    for (const index of times(150, Number))
      await rig.call("session_steer", { session, prompt: promptOf(`Walrus${index}`) });
    await rig.release();
    await rig.ended(session);
    expect((await packetOf(rig, session, "reanalyze")).text.match(/Walrus\d+/g)).toEqual(
      times(100, (index) => `Walrus${50 + index}`),
    );
  },

  async "a packet to 300 files"(rig) {
    const session = await played(rig, `execFileSync("sh", ["-c", "seq 2000 | xargs touch"])`);
    const { text, left_out } = await packetOf(rig, session);
    expect(count(text, /": added/g)).toBe(300);
    expect(left_out).toMatchObject([{ part: "files", dropped: 1700 }]);
  },

  async "the search for a plan to the last 8 answered turns"(rig) {
    const session = await rig.session();
    await rig.turn(session, script({ text: "## Plan\n\n1. Feed the walrus.\n2. Wash it." }));
    for (const _ of times(7, Number)) await rig.turn(session, script({ text: "Yes" }));
    expect((await packetOf(rig, session, "run-plan")).text).toContain("Feed the walrus");
    await rig.turn(session, script({ text: "Yes" }));
    expect((await refusal(packetOf(rig, session, "run-plan"))).message).toContain("plan");
  },

  async "the packet for a lost thread to 30 KB"(rig) {
    await rig.addBadHarness();
    const session = await rig.session("bad");
    for (const index of times(50, Number)) await rig.turn(session, `Walrus${index} ${text(10 * KB)}`);
    // It cannot resume its thread once it has been replaced.
    await rig.kill();
    await rig.reins("harness", "remove", "bad");
    await rig.reins("harness", "add", "bad", "--", ...rig.lab.facts.badHarness, "--refuse-resume");
    await rig.turn(session, "Again");
    const heard = `${(await rig.texts(session, "message")).at(-1)}`;
    const packet = `${heard.match(/You are taking over.*<\/record>/s)?.[0]}`;
    expect(packet).toMatch(/Walrus0 .*Walrus49 /s);
    expect(Buffer.byteLength(packet)).toBeGreaterThan(27 * KB);
    expect(Buffer.byteLength(packet)).toBeLessThanOrEqual(30 * KB);
  },
};
