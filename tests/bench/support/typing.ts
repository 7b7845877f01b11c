// How long each key waits for the next animation frame.

import assert from "node:assert/strict";
import type { App } from "../../window/support/desktop";
import { type Desk, until } from "./desk";

const TEXT = "please also check what happens when the cache is empty and the request is sent again a moment later";
/** xdotool waits half of this after each press and each release. It is no multiple of a frame. */
const KEY_DELAY_MS = 107;

declare global {
  var keyWaits: number[] | undefined;
}

/** Types a line into the composer and deletes it. A wait begins at the time that the X server gave the key. */
export async function timeTyping(desk: Desk, app: App): Promise<number[]> {
  await app.page.evaluate(() => {
    const time = ({ timeStamp }: Event) => requestAnimationFrame(() => keyWaits?.push(performance.now() - timeStamp));
    if (!globalThis.keyWaits) addEventListener("keydown", time, true);
    globalThis.keyWaits = [];
  });
  await desk.xdotool("type", "--delay", String(KEY_DELAY_MS), TEXT);
  const draft = () => app.page.evaluate(() => (document.activeElement as HTMLTextAreaElement).value);
  const waits = await until("every key has had its frame", () =>
    app.page.evaluate((count) => (keyWaits?.length === count ? keyWaits : null), TEXT.length),
  );
  assert.equal(await draft(), TEXT);
  await desk.xdotool("key", "ctrl+a", "BackSpace");
  await until("the draft is empty", async () => (await draft()) === "");
  return waits;
}
