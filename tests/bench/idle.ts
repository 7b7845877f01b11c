// What the window uses while nothing happens, with four sessions in view and the caret in a composer.

import { setTimeout as sleep } from "node:timers/promises";
import type { App } from "../window/support/desktop";
import { atDesk, command } from "./support/desk";
import type { Figure } from "./support/figures";
import { windowLoad } from "./support/usage";

const SETTLE_MS = 5000;
const WATCH_MS = 20_000;

export const idle = () =>
  atDesk(async function* (desk) {
    const latest = async (app: App) => {
      const list = { shelf: "current", cwd: null, before: null, limit: 4 };
      return (await command<{ id: string }[]>(app, "session_list", list)).map(({ id }) => id);
    };
    yield await desk.show(latest, (app) => idleLoad(app, "after launch"));
  });

export async function idleLoad(app: App, when: string): Promise<Figure> {
  await sleep(SETTLE_MS);
  const value = await windowLoad(app.pid, () => sleep(WATCH_MS));
  const basis = `${value.toFixed(2)}% of a core over ${WATCH_MS / 1000} s`;
  return { name: `CPU when idle, ${when}`, value, unit: "%", target: ["<", 1], basis };
}
