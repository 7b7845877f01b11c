import { expect } from "vitest";
import { axeFaults } from "./support/audit";
import { test } from "./support/journey";
import { button, countOf, textOf } from "./support/workbench";

test("a guard is added, tested with a sample and with other input, switched off and removed", async ({ begin }) => {
  const { lab, ui } = await begin();
  const { page, dialog } = ui;
  const field = (name: string) => dialog.getByRole("textbox", { name, exact: true });
  const automation = page.getByRole("main", { name: "Automation" });
  const row = automation.getByRole("listitem", { name: "fruit" });
  await ui.openProject(lab.facts.project);
  await button(page, "Automation").click();
  await button(automation, "Hooks").click();

  await button(automation, "Add a hook").click();
  await field("Name").fill("Fruit");
  await dialog.getByRole("radio", { name: "Prompt" }).check();
  await field("Command").fill("if grep -q quince; then echo 'no <b>fruit</b>' >&2; exit 2; fi");
  expect(await axeFaults(page)).toEqual([]);
  await button(dialog, "Save").click();
  await countOf(dialog).toBe(0);

  await button(row, "Test fruit").click();
  await textOf(dialog.getByRole("status")).toBe("It passed");
  await field("Input").fill('{"prompt": "quince"}');
  await button(dialog, "Run again").click();
  await textOf(dialog.getByRole("status")).toBe("It refusedno <b>fruit</b>");
  await button(dialog, "Done").click();
  await countOf(dialog).toBe(0);

  await row.getByRole("switch", { name: "Use fruit" }).click();
  await row.getByRole("switch", { checked: false }).waitFor();
  expect(await axeFaults(page)).toEqual([]);
  await button(row, "Remove fruit").click();
  await button(dialog, "Remove").click();
  await countOf(dialog).toBe(0);
  await countOf(row).toBe(0);
});
