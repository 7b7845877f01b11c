// What the window asks of the desktop: staying awake, notifications and the tray.

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect } from "vitest";
import { binary, type Lab } from "../journeys/support/programs";
import type { App } from "./support/desktop";
import { test as base } from "./support/fixture";
import { cue } from "./support/model";
import { isAlive } from "./support/processes";
import { Services } from "./support/services";
import { marked, type Window } from "./support/window";

const DIALOG = '//*[@role="dialog"]';

const test = base.extend<{ services: Services }>({
  async services({ lab }, use) {
    const services = await Services.open(lab.facts.root);
    await use(services);
    await services.close();
  },
});

const isHidden = (app: App) => expect.poll(() => app.page.evaluate(() => document.hidden));

async function startLongTurn(lab: Lab, window: Window, prompt: string) {
  await cue(lab, prompt, { text: "Looking", hold: true });
  await window.openProject(lab.facts.project);
  await window.pane(0).choose("Harness", "Codex");
  await window.pane(0).send(prompt);
  await window.shows(marked("item-message"), "Looking");
}

async function hideInTray(app: App, window: Window, services: Services): Promise<string> {
  await window.press("Close window");
  await window.press("Keep running in the tray");
  await isHidden(app).toBe(true);
  return services.heard("icon");
}

test("a turn keeps the machine awake, goes on in the tray, and tells when it ends", async ({
  lab,
  services,
  launch,
}) => {
  const env = { ...lab.facts.env, ...services.env };
  const { app, window, screen } = await launch(env);
  await startLongTurn(lab, window, `Try sk-ant-api03-${"a1B2".repeat(10)} again`);
  expect(await services.heard("inhibit")).toBe("idle for Reins");
  await services.do("tray");

  const icon = await hideInTray(app, window, services);
  const layout = await services.menu(icon, "GetLayout", "0", "-1", "[]");
  expect(layout).toMatch(/Show Reins.*Quit Reins/);
  const show = /\((\d+), \{[^}]*Show Reins/.exec(layout)?.[1] ?? "";
  // The icon may be gone before it has answered.
  await services.menu(icon, "Event", show, "clicked", "<0>", "0").catch(() => {});
  await isHidden(app).toBe(false);

  await hideInTray(app, window, services);
  await promisify(execFile)(binary("reins-desktop"), { env: { ...env, DISPLAY: screen.display, NO_AT_BRIDGE: "1" } });
  await isHidden(app).toBe(false);

  await hideInTray(app, window, services);
  await services.do("no tray");
  await isHidden(app).toBe(false);

  await services.do("tray");
  await window.press("New session");
  await hideInTray(app, window, services);
  await fetch(`${lab.facts.env.MODEL_URL}/release`, { method: "POST" });
  const notification = await services.heard("notify");
  expect(notification).toMatch(/^Try .* again: Codex has finished$/);
  expect(notification).not.toContain("a1B2");
  await services.heard("release");
  await services.do("click");
  await isHidden(app).toBe(false);
  await window.pane(0).turnsAre("completed");

  await window.press("Close window").catch(() => {});
  await expect.poll(() => isAlive(app.pid)).toBe(false);
});

test("with no desktop services, closing asks, offers no tray, and can quit", async ({ lab, launch }) => {
  const { app, window } = await launch();
  await startLongTurn(lab, window, "Take your time");
  await window.press("Close window");
  await window.shows(DIALOG, "1 session is still at work");
  await window.texts(`${DIALOG}//button[text()]`).toEqual(["Cancel", "Quit", "Minimize"]);
  await window.press("Cancel");
  await window.pane(0).turnsAre("running");

  await window.press("Close window");
  // The app may be gone before WebDriver has its answer.
  await window.press("Quit").catch(() => {});
  await expect.poll(() => isAlive(app.pid)).toBe(false);
});
