// Services that keep Reins waiting.

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { script } from "../../journeys/support/programs";
import { promptOf, type Rig, refusal, write } from "./rig";

/** For starting and ending processes on a busy computer. */
const SLACK = 5;

export async function takes<T>(seconds: number, work: () => Promise<T>) {
  const start = performance.now();
  const result = await work();
  const taken = (performance.now() - start) / 1000;
  expect(taken, JSON.stringify(result)).toBeGreaterThan(seconds - 0.2);
  expect(taken, JSON.stringify(result)).toBeLessThan(seconds + SLACK);
  return result;
}

/** A server on loopback that says this to each connection, and then nothing unless `goOn` does. */
export async function saying(words: string, work: (host: string) => Promise<unknown>, goOn?: (socket: Socket) => void) {
  const sockets: Socket[] = [];
  const server = createServer((socket) => {
    sockets.push(socket);
    socket.on("error", () => {}).once("data", () => socket.write(words, () => goOn?.(socket)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  await work(`127.0.0.1:${(server.address() as AddressInfo).port}`).finally(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
}

/** `Rig.ended` for tests that run side by side, where `expect.poll` would take another test for its own. */
export async function ended(rig: Rig, session: string) {
  for (;;) {
    const turn = (await rig.page(session)).turns.at(-1);
    if (turn && turn.status !== "running") return turn;
    await sleep(200);
  }
}

/** Runs a turn whose prompt names the built-in harness, so that it may be delegated to. */
export async function delegating(rig: Rig, session: string, text: string) {
  const chips = [{ start: 0, end: 5, label: "reins", source: { type: "harness", harness: "reins" } }];
  await rig.call("session_send", { session, prompt: { ...promptOf(`reins ${text}`), chips } });
  return ended(rig, session);
}

/** The arguments of a `delegate` call whose work does not end. */
export const ENDLESS_TASK = {
  harness: "reins",
  prompt: script({ tool: "bash", args: { command: "sleep infinity", timeout: 3600 } }),
};

export const run = (rig: Rig, ...words: string[]) =>
  rig.reins("run", "--harness", "reins", "--access", "full", ...words);

/** Gives a function that runs a turn which this provider fails, and gives all that it printed. */
export async function failingAt(rig: Rig, url: string, retries: number) {
  await rig.reins("provider", "add", "own", "--protocol", "openai", "--base-url", url, "--model", "m");
  const { settingsFile } = rig.lab;
  write(settingsFile, readFileSync(settingsFile, "utf8").replace(/retries = \d+/, `retries = ${retries}`));
  return async () => (await refusal(run(rig, "--model", "own/m", "hello"))).message;
}
