import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { axeFaults } from "./support/audit";
import { test } from "./support/journey";
import { textOf } from "./support/workbench";

test("what a thread was given is shown from the palette, and not in the timeline", async ({ begin }) => {
  const { lab, ui } = await begin("bad");
  const { page } = ui;
  const rules = join(lab.facts.env.REINS_HOME ?? "", "rules");
  mkdirSync(rules, { recursive: true });
  writeFileSync(join(rules, "personal.md"), "Sign as <b>Ferdinand</b>");
  const pane = ui.pane();
  await ui.openProject(lab.facts.project);
  await pane.send("Count the apples");
  await pane.turnIs("completed");
  await textOf(pane.root).not.toContain("Ferdinand");

  await page.keyboard.press("Control+k");
  await page.getByRole("combobox", { name: "Command palette" }).fill("rules and memory");
  await page.getByRole("option", { name: /^Show the rules and memory/ }).click();
  const dialog = page.getByRole("dialog", { name: "Rules and memory given" });
  await textOf(dialog).toMatch(/Turn 1 · before the prompt.*Sign as <b>Ferdinand<\/b>/s);
  expect(await axeFaults(page)).toEqual([]);
  await dialog.getByRole("button", { name: "Close" }).press("Escape");
  await dialog.waitFor({ state: "detached" });
});
