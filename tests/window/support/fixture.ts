import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test as base } from "vitest";
import { binary, Lab } from "../../journeys/support/programs";
import { App, Screen } from "./desktop";
import { Window } from "./window";

const REPOSITORY = join(import.meta.dirname, "../../..");

export async function saveScreenshot(app: App, path: string) {
  const file = join(REPOSITORY, path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, await app.page.screenshot());
}

interface Fixtures {
  lab: Lab;
  /** Starts the real app in the lab, as often as the journey needs. */
  launch(env?: Record<string, string>, program?: string): Promise<{ app: App; window: Window; screen: Screen }>;
}

export const test = base.extend<Fixtures>({
  async lab({ skip }, use) {
    skip(process.platform !== "linux", "the window is driven through WebKitWebDriver and Xvfb, which need Linux");
    const lab = await Lab.open(["codex", "claude", "cline"]);
    await use(lab);
    await lab.close();
  },

  async launch({ lab, task }, use) {
    const screen = await Screen.open();
    const apps: App[] = [];
    await use(async (env = lab.facts.env, program = binary("reins-desktop")) => {
      const app = await App.launch(program, screen, env);
      apps.push(app);
      return { app, window: new Window(app.page), screen };
    });

    const latest = apps.at(-1);
    if (latest && task.result?.state === "fail") {
      // There is nothing to show if the app has gone.
      await saveScreenshot(latest, `tests/results/${task.name.replace(/\W+/g, "-")}.png`).catch(() => {});
    }
    for (const app of apps) await app.close();
    await screen.close();
  },
});
