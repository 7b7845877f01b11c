import { chromium } from "playwright-core";
import { onTestFinished } from "vitest";
import { findChromium } from "../../journeys/support/chromium";
import { Workbench } from "../../journeys/support/workbench";
import type { Rig } from "./rig";

/** Opens the interface on the rig's server, with its latest session shown. */
export async function openWindow(rig: Rig) {
  const browser = await chromium.launch({ executablePath: findChromium(), args: ["--disable-gpu"] });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, locale: "en-US" });
  page.setDefaultTimeout(60_000);
  await page.goto(rig.lab.url);
  const ui = new Workbench(page);
  await ui.sessions.first().click();
  await ui.pane().timeline.waitFor();
  return ui;
}
