// What the window's benchmarks share: a screen, and a lab whose home holds years of work.

import { execFile, execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { binary, Lab } from "../../journeys/support/programs";
import { App, Screen } from "../../window/support/desktop";
import type { Figure } from "./figures";

export const REINS = "reins-desktop";
export const EMPTY = "examples/empty";
export const DELTAS_PER_SECOND = 200;
export const STREAMER = join(import.meta.dirname, "streamer.mjs");
const PATIENCE_MS = 30_000;

/** What `reins-history` made. */
interface History {
  home: string;
  /** A folder with the words of each session as a plain file. */
  text: string;
  replies: string;
  /** The sessions of 100,000 items, of 1,000, of 100 and of none. */
  long: string;
  thousand: string;
  short: string;
  empty: string;
}

declare global {
  const __TAURI_INTERNALS__: { invoke<T>(command: string, args: object): Promise<T> };
}

/** Calls the kernel as the page does. */
export const command = <T>(app: App, name: string, args: object) =>
  app.page.evaluate((name, args) => __TAURI_INTERNALS__.invoke<T>(name, args), name, args);

/** Asks seldom, since asking takes time from what is measured. */
export async function until<T>(what: string, ask: () => Promise<T>): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(250)) {
    const answer = await ask();
    if (answer) return answer;
  }
  throw new Error(`Gave up waiting until ${what}`);
}

/** When the page marked itself as ready, in milliseconds since the epoch. */
export const readyAt = (app: App) =>
  until("the page is ready", () =>
    app.page.evaluate(() => {
      const [mark] = performance.getEntriesByName("ready");
      return mark && Date.now() - performance.now() + mark.startTime;
    }),
  );

export class Desk {
  constructor(
    readonly lab: Lab,
    readonly screen: Screen,
    readonly history: History,
  ) {}

  /** Every program gets the same environment, and has the screen to itself. */
  async run<T>(program: string, work: (app: App) => Promise<T>): Promise<T> {
    const app = await App.launch(program.startsWith("/") ? program : binary(program), this.screen, this.lab.facts.env);
    try {
      return await work(app);
    } finally {
      await app.close();
    }
  }

  /** Has the next launch show these sessions: one, or four in a square. Null stands for a new session. */
  async leaveOpen(app: App, sessions: (string | null)[]) {
    const split = (direction: string, ...children: unknown[]) => ({ direction, share: 50, children });
    const layout = sessions.length === 1 ? "0" : split("row", split("column", "0", "1"), split("column", "2", "3"));
    const contents = { ...sessions.map((session) => ({ session, cwd: null, config: null })) };
    await command(app, "view_state_set", { key: "panes", value: JSON.stringify({ layout, focused: "0", contents }) });
  }

  /** Runs Reins with these sessions in its panes. They are chosen in a launch of its own. */
  async show<T>(choose: (app: App) => Promise<(string | null)[]>, work: (app: App, sessions: string[]) => Promise<T>) {
    const sessions = await this.run(REINS, async (app) => {
      await readyAt(app);
      const sessions = await choose(app);
      await this.leaveOpen(app, sessions);
      return sessions.filter((session) => session !== null);
    });
    return this.run(REINS, async (app) => {
      await readyAt(app);
      await this.focus(app);
      return work(app, sessions);
    });
  }

  /** Presses keys through the X server, so that they take the whole way that a user's do. */
  async xdotool(...args: string[]) {
    await promisify(execFile)("xdotool", args, { env: { ...this.lab.facts.env, DISPLAY: this.screen.display } });
  }

  /** There is no window manager to do it. */
  async focus(app: App) {
    await this.xdotool("search", "--sync", "--onlyvisible", "--name", "^Reins$", "windowfocus", "--sync");
    await until("the window has the focus", () => app.page.evaluate(() => document.hasFocus()));
  }
}

export async function* atDesk(measure: (desk: Desk) => AsyncIterable<Figure>): AsyncIterable<Figure> {
  const made = execFileSync(binary("reins-history"), { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
  const history: History = JSON.parse(made);
  const [lab, screen] = await Promise.all([Lab.open(["codex", "claude", "cline"]), Screen.open()]);
  try {
    const home = `${lab.facts.env.REINS_HOME}`;
    cpSync(history.home, home, { recursive: true });
    // Else the disk would still be taking the copy during the measurement.
    execFileSync("sync", [join(home, "reins.db")]);
    await lab.reins("harness", "add", "streamer", "--", "node", STREAMER, history.replies, `${DELTAS_PER_SECOND}`);
    yield* measure(new Desk(lab, screen, history));
  } finally {
    await screen.close();
    await lab.close();
  }
}
