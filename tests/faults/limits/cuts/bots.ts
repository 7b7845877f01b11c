// Chat bots, against the fake services.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import type { BotInfo, PairingCode } from "../../../../ui/src/kernel/bindings";
import { FakeChat } from "../../../journeys/support/chat";
import { script } from "../../../journeys/support/programs";
import { type Rig, write } from "../../support/rig";
import { KB, MB, text, times } from "../limit";
import { type Cuts, count } from "./model";

const newCode = async (rig: Rig) => `/pair ${(await rig.json<PairingCode>("bot", "pair", "a")).code}`;

/** A running bot. The owner is paired, and each person writes in a chat of their own name. */
async function bot(rig: Rig, service: "feishu" | "qq", ...flags: string[]) {
  const chat = await FakeChat.start(service);
  onTestFinished(() => chat.close());
  rig.lab.facts.env.BOT_SECRET = chat.secret;
  const addresses = ["--base-url", chat.url, ...(service === "qq" ? ["--token-url", chat.tokenUrl] : [])];
  const app = ["--service", service, "--app-id", chat.appId, "--secret-env", "BOT_SECRET", ...addresses];
  await rig.reins("bot", "add", "a", ...app, "--harness", "reins", ...flags);
  await rig.connect();
  const ask = async (person: string, words: string) => {
    await chat.say(person, person, words);
    return (await chat.next()).text;
  };
  expect(await ask("owner", await newCode(rig))).toContain("You are paired");
  return { chat, ask };
}

const LONG_REPLY = script({ text: `${text(1000)} `, repeat: 2000 });

export const BOTS: Cuts = {
  async "bots to 20"(rig) {
    const table = (index: number) =>
      `[bot.b${index}]\nservice = "qq"\napp_id = "${index}"\nproject = "${rig.project}"\nharness = "reins"\n`;
    const check = (size: number) =>
      rig.reins("config", "check", write(rig.beside("a.toml"), times(size, table).join("")));
    await check(20);
    for (const size of [21, 5000]) await expect(check(size)).rejects.toThrow(/\b20 bots/);
  },

  async "a reply in Feishu to eight pieces of 6,000 bytes"(rig) {
    const { chat } = await bot(rig, "feishu");
    await chat.say("owner", "owner", LONG_REPLY);
    await chat.until("cut short");
    const pieces = (await chat.sent()).map((sent) => sent.text).filter((piece) => piece.includes("word"));
    expect(pieces.map(({ length }) => length > 5000 && length <= 6000)).toEqual(times(8, () => true));
  },

  async "a message in QQ to 4,000 bytes"(rig) {
    const { chat } = await bot(rig, "qq");
    await chat.say("owner", "owner", LONG_REPLY);
    const { length } = (await chat.until("word word")).text;
    expect(length).toBeGreaterThan(3900);
    expect(length).toBeLessThanOrEqual(4000);
  },

  async "a chat's sessions to its last ten"(rig) {
    const { ask } = await bot(rig, "feishu");
    for (let index = 0; index < 20; index++) {
      await ask("owner", "/new");
      await ask("owner", `Walrus ${index}`);
    }
    expect((await ask("owner", "/switch")).match(/Walrus \d+/g)?.sort()).toEqual(
      times(10, (index) => `Walrus ${index + 10}`),
    );
  },

  async "wrong guesses of a code to five for a person, and 25 in all"(rig) {
    const { ask, chat } = await bot(rig, "feishu");
    const pairsAfter = async (person: string, own: number, others: number) => {
      const code = await newCode(rig);
      for (let guess = 0; guess < own + others; guess++) {
        const guesser = guess < own ? person : `${person}${guess}`;
        await chat.say(guesser, guesser, "/pair 00000000");
      }
      await chat.say(person, person, code);
      // Messages are taken in order, so the answer to this one comes after all of them.
      let said = await ask("owner", "/new");
      while (!said.startsWith("Your next message")) said = (await chat.next()).text;
      return (await rig.reins("bot", "people", "a")).includes(`"${person}"`);
    };
    expect([await pairsAfter("ann", 4, 0), await pairsAfter("bob", 5, 0)]).toEqual([true, false]);
    expect([await pairsAfter("cat", 0, 24), await pairsAfter("dan", 0, 25)]).toEqual([true, false]);
  },

  async "a guest's message to 8,000 bytes"(rig) {
    const { ask } = await bot(rig, "feishu", "--private", "open");
    expect(await ask("guest", text(8000))).toBe("ok");
    for (const size of [8001, 1000 * KB]) expect(await ask("guest", text(size))).toContain("too long");
  },

  async "a frame of over 2 MiB to the end of the connection"(rig) {
    const { ask, chat } = await bot(rig, "feishu");
    expect(await ask("guest", text(2 * MB - 2 * KB))).toContain("only paired people");
    // A quote takes four bytes in a frame. This one is never taken, so the fake's own wait for that fails.
    chat.say("guest", "guest", '"'.repeat(MB / 2)).catch(() => {});
    await expect
      .poll(async () => JSON.stringify((await rig.call<BotInfo[]>("bot_list"))[0]?.last_error))
      .toMatch(/too long|2097152/i);
  },

  async "the ids that a bot remembers to 2,000 of paired people and 2,000 of others"(rig) {
    const { chat } = await bot(rig, "feishu");
    const path = join(rig.home, "bots/a.json");
    const record = () => JSON.parse(readFileSync(path, "utf8"));
    // Each message is a write to the disk, so the lists begin nearly full.
    await rig.kill();
    write(path, JSON.stringify({ ...record(), seen: times(1990, String), seen_of_others: times(1990, String) }));
    await rig.connect();
    for (let index = 0; index < 100; index++) {
      await chat.say("other", "other", "/deny a");
      await chat.say("owner", "owner", "/deny a");
    }
    await chat.say("owner", "owner", "/new");
    await expect.poll(async () => count((await chat.sent()).at(-1)?.text, /new session/)).toBe(1);
    const { seen, seen_of_others } = record();
    expect([seen.length, seen_of_others.length]).toEqual([2000, 2000]);
  },
};
