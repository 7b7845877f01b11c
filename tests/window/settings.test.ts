import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect } from "vitest";
import { test } from "./support/fixture";

test("the window opens in the chosen theme, and follows the settings file", async ({ lab, launch }) => {
  mkdirSync(dirname(lab.settingsFile), { recursive: true });
  writeFileSync(lab.settingsFile, 'theme = "dark"  # mine\n');
  const { window } = await launch();
  await window.texts("/html/@data-theme").toEqual(["dark"]);

  await window.press("Settings");
  await window.choose("Theme", "Light");
  await expect.poll(() => readFileSync(lab.settingsFile, "utf8")).toBe('theme = "light"  # mine\n');

  writeFileSync(lab.settingsFile, "theme = dark\n");
  await window.shows('//*[@role="alert"]', "mistake on line 1");
  await window.texts("/html/@data-theme").toEqual(["light"]);
});
