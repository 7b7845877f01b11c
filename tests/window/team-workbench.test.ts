// The team workbench in WebKit. With UPDATE_SCREENSHOTS=1, the members are real harnesses, and this also takes the
// README's pictures.

import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { expect } from "vitest";
import { Lab } from "../journeys/support/programs";
import { test as base, saveScreenshot } from "./support/fixture";
import { buildTeam } from "./support/team";
import { marked } from "./support/window";

const SIZE = { width: 1600, height: 1000 };
/** The lead's, then the members'. The built-in harness starts in no time. */
const HARNESSES = process.env.UPDATE_SCREENSHOTS ? ["claude", "claude", "codex", "opencode", "pi"] : ["reins"];

const test = base.extend<{ lab: Lab }>({
  async lab({ skip }, use) {
    skip(process.platform !== "linux", "the window is driven through WebKitWebDriver and Xvfb, which need Linux");
    const lab = await Lab.open([...new Set(HARNESSES)]);
    await use(lab);
    await lab.close();
  },
});

test("a team works through a diamond of tasks in its workbench", async ({ lab, launch }) => {
  await buildTeam(lab, HARNESSES);
  appendFileSync(lab.settingsFile, "");
  const settings = readFileSync(lab.settingsFile, "utf8");
  const { app, window } = await launch();
  const { page } = app;
  async function picture(theme: string) {
    if (!process.env.UPDATE_SCREENSHOTS) return;
    writeFileSync(lab.settingsFile, `theme = "${theme}"\n${settings}`);
    await window.texts("/html/@data-theme").toEqual([theme]);
    await page.movePointer(150, 600);
    await page.evaluate(() => document.querySelector<HTMLElement>(":focus")?.blur());
    const fading = () => document.getAnimations().filter((animation) => animation instanceof CSSTransition).length;
    await expect.poll(() => page.evaluate(fading)).toBe(0);
    await window.texts("//body").not.toContainEqual(expect.stringContaining(lab.facts.root));
    await saveScreenshot(app, `docs/images/team-${theme}.png`);
  }

  await page.resize(SIZE);
  await page.click(marked("session-row"));
  await page.click(`${marked("cockpit")}//button[@aria-expanded="false"]`);
  await window.press("Resume the team");
  await window.texts("//*[@data-task]/@data-state").toEqual(["done", "done", "working", "pending"]);
  await window.shows(marked("team-message"), "Take nothing off");
  await window.texts(`${marked("member-card")}/@data-state`).toEqual(["idle", "idle", "idle", "working", "idle"]);
  await picture("light");
  await picture("dark");

  await page.click('//*[@data-task="2"]');
  await window.shows('//*[@aria-label="Task details"]', "node --check");
  await page.click('//button[starts-with(@aria-label, "The team’s branch")]');
  await page.click('//*[@role="menuitem"][contains(., "Review the changes")]');
  await window.shows('//*[@data-dock="right"]', "export const discount");
});
