// From a click in the sidebar until the end of the session has been drawn, for a long session and a short one.

import { setTimeout as sleep } from "node:timers/promises";
import { atDesk, command, until } from "./support/desk";
import { median, withQuartiles } from "./support/figures";

const ROUNDS = 15;
/** The first opening loads the code that draws a timeline. */
const WARM_UP_ROUNDS = 1;
const SETTLE_MS = 300;

export const opening = () =>
  atDesk(async function* (desk) {
    const times = { long: [] as number[], short: [] as number[] };
    await desk.show(
      async (app) => {
        // Brings their project to the top of the sidebar.
        const page = { session: desk.history.short, before: null, limit: 1 };
        const { session } = await command<{ session: { cwd: string } }>(app, "session_page", page);
        await command(app, "project_add", { path: session.cwd });
        return [null];
      },
      async (app) => {
        await until("the sidebar is drawn", async () => (await app.page.texts('//*[@data-row="short"]')).length > 0);
        for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
          for (const which of round % 2 ? (["long", "short"] as const) : (["short", "long"] as const)) {
            const time = await app.page.evaluate(timeOpening, desk.history[which]);
            if (round >= 0) times[which].push(time);
            await sleep(SETTLE_MS);
            await desk.xdotool("key", "ctrl+n");
            await sleep(SETTLE_MS);
          }
        }
      },
    );
    yield {
      name: "opening a session of 100,000 items",
      value: median(times.long) / median(times.short),
      unit: "×",
      target: ["≤", 1.5],
      basis: `${withQuartiles(times.long)}, one of 100 items ${withQuartiles(times.short)}`,
    };
  });

/** Runs in the page. */
async function timeOpening(session: string): Promise<number> {
  const row = document.querySelector<HTMLElement>(`[data-row="${session}"]`);
  const isDrawn = () => document.querySelector('[data-testid="item-message"]') !== null;
  if (!row || isDrawn()) throw new Error("The sidebar should list the session, and the pane should be empty");
  const start = performance.now();
  row.click();
  do await new Promise(requestAnimationFrame);
  while (!isDrawn());
  await new Promise((resolve) => setTimeout(resolve));
  return performance.now() - start;
}
