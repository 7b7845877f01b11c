// A run's graph in WebKit. With UPDATE_SCREENSHOTS=1, its harnesses are real ones, and this also takes the pictures
// for the docs.

import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { Lab } from "../journeys/support/programs";
import { test as base, saveScreenshot } from "./support/fixture";
import { cue } from "./support/model";
import { makeProject } from "./support/scene";
import { marked } from "./support/window";

const SIZE = { width: 1600, height: 1000 };
/** The built-in harness starts in no time. */
const HARNESSES = process.env.UPDATE_SCREENSHOTS ? ["claude", "codex", "pi"] : ["reins"];
const [planner, builder = planner, writer = planner] = HARNESSES;

const PLANNING = "Plan discount codes for the cart. Change nothing yet.";
const BUILDING = "Add src/discount.js, as the plan describes it.";
const WRITING = "Describe the codes in the README.";
const PLAN = `A code takes a share off the total, and never off a single line.

1. Add \`discount(cents, code)\` in \`src/discount.js\`. It gives the cents to take off, **rounded once**.
2. Keep the rates in one table, beginning with \`WELCOME\` at 10%.
3. An unknown code takes nothing off, so the cart still adds up when a code is mistyped.

Nothing else calls \`total\`, so no caller has to change.`;

const WORKFLOW = `step = [
  { id = "plan", harness = "${planner}", prompt = "${PLANNING}" },
  { id = "implement", needs = ["plan"], harness = "${builder}", prompt = "${BUILDING}" },
  { id = "document", needs = ["plan"], harness = "${writer}", prompt = "${WRITING}" },
  { id = "checks", needs = ["implement"], gate = ["node --check src/discount.js"], fix = "implement", retries = 2 },
  { id = "confirm", needs = ["checks"], pause = "The checks pass. Pack a release with **WELCOME** at 10% off?" },
  { id = "pack", needs = ["confirm", "document"], run = "npm pack" },
]`;

const test = base.extend<{ lab: Lab }>({
  async lab({ skip }, use) {
    skip(process.platform !== "linux", "the window is driven through WebKitWebDriver and Xvfb, which need Linux");
    const lab = await Lab.open(HARNESSES);
    await use(lab);
    await lab.close();
  },
});

test("a workflow's run is drawn as it goes, and its pause is answered in place", async ({ lab, launch }) => {
  const write = (code: string) => ({ shell: `echo '${code}' > src/discount.js` });
  await cue(lab, PLANNING, { text: PLAN });
  await cue(lab, BUILDING, write("export const discount = (cents => 0;"), { text: "Added the function." });
  await cue(lab, "has checked your work", write("export const discount = (cents) => 0;"), { text: "Fixed it." });
  await cue(lab, WRITING, { text: "Writing the section on codes", hold: true });
  const folder = join(`${lab.facts.env.REINS_HOME}`, "workflows");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "add-discount-codes.toml"), WORKFLOW);
  appendFileSync(lab.settingsFile, "");
  const settings = readFileSync(lab.settingsFile, "utf8");
  const { app, window } = await launch();
  const { page } = app;
  const steps = () => window.texts("//*[@data-task]/@data-state");
  async function picture(theme: string) {
    if (!process.env.UPDATE_SCREENSHOTS) return;
    writeFileSync(lab.settingsFile, `theme = "${theme}"\n${settings}`);
    await window.texts("/html/@data-theme").toEqual([theme]);
    await page.movePointer(150, 600);
    await page.evaluate(() => document.querySelector<HTMLElement>(":focus")?.blur());
    const fading = () => document.getAnimations().filter((animation) => animation instanceof CSSTransition).length;
    await expect.poll(() => page.evaluate(fading)).toBe(0);
    await window.texts("//body").not.toContainEqual(expect.stringContaining(lab.facts.root));
    await saveScreenshot(app, `docs/images/workflow-${theme}.png`);
  }

  await page.resize(SIZE);
  await window.openProject(makeProject(lab.facts.root));
  await window.press("Automation");
  await page.click('//article[@aria-label="add-discount-codes"]//button[.//text()="Run…"]');
  await page.click('//*[@role="dialog"]//button[starts-with(@aria-label, "Access")]');
  await page.click('//*[@role="menuitemradio"][.//text()="Full access"]');
  await window.texts('//*[@role="menu"]').toEqual([]);
  await window.press("Start");
  await steps().toEqual(["passed", "passed", "running", "passed", "waiting", "pending"]);
  await page.click('//*[@data-task="1"]');
  await window.shows('//*[@aria-label="Step details"]', "rounded once");
  await picture("light");
  await picture("dark");

  await page.click(`${marked("request")}//button[contains(., "Go on")]`);
  await steps().toEqual(["passed", "passed", "running", "passed", "passed", "pending"]);
});
