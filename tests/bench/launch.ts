// From the start of the process until the composer takes typing, against an empty window's first frame.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { binary } from "../journeys/support/programs";
import type { App } from "../window/support/desktop";
import { atDesk, type Desk, EMPTY, REINS, readyAt, until } from "./support/desk";
import { median, withQuartiles } from "./support/figures";

/** The empty window alone varies by a tenth, so a median of few rounds would too. */
const ROUNDS = 31;
/** The first launches fill the caches of fonts and files. */
const WARM_UP_ROUNDS = 1;

export const launch = () =>
  atDesk(async function* (desk) {
    const cases = [
      { name: "a new session", session: null, times: [] as number[] },
      { name: "the session of 100,000 items", session: desk.history.long, times: [] as number[] },
    ];
    const empty: number[] = [];
    for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
      const floor = await timeLaunch(desk, EMPTY, async () => {});
      if (round >= 0) empty.push(floor);
      for (const [index, { times }] of cases.entries()) {
        const time = await timeLaunch(desk, REINS, async (app) => {
          await checkTyping(desk, app);
          await desk.leaveOpen(app, [cases[index + 1]?.session ?? null]);
        });
        if (round >= 0) times.push(time);
      }
    }
    for (const { name, times } of cases) {
      yield {
        name: `launch into ${name}`,
        value: median(times) / median(empty),
        unit: "×",
        target: ["≤", 1.5],
        basis: `Reins ${withQuartiles(times)}, empty ${withQuartiles(empty)}`,
      };
    }
  });

/** The clock starts in a script that becomes the program, so WebDriver's own start counts for neither side. */
function timeLaunch(desk: Desk, program: string, afterwards: (app: App) => Promise<void>): Promise<number> {
  const starter = join(desk.lab.facts.root, "start");
  writeFileSync(starter, `#!/bin/bash\necho $EPOCHREALTIME >"$0.at"\nexec "${binary(program)}" "$@"\n`, {
    mode: 0o755,
  });
  return desk.run(starter, async (app) => {
    await sleep(250);
    const time = (await readyAt(app)) - 1000 * Number(readFileSync(`${starter}.at`, "utf8"));
    await afterwards(app);
    return time;
  });
}

/** The page's mark counts only if a key then lands in the composer, with no click. */
async function checkTyping(desk: Desk, app: App) {
  const draft = () => app.page.evaluate(() => document.querySelector<HTMLTextAreaElement>("[data-composer]")?.value);
  const before = await draft();
  await desk.focus(app);
  await desk.xdotool("key", "a");
  await until("the composer has taken a key", async () => (await draft())?.length === (before?.length ?? 0) + 1);
}
