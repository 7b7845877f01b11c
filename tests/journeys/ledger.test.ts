import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { axeFaults } from "./support/audit";
import { test } from "./support/journey";
import { button, textOf } from "./support/workbench";

test("a long task is opened, continued in a new session, found stale and completed", async ({ begin }) => {
  const { lab, ui } = await begin("bad");
  const { page } = ui;
  const write = (text: string) => writeFileSync(join(lab.facts.project, "state"), text);
  write("good");
  await ui.openProject(lab.facts.project);
  await page.keyboard.press("ControlOrMeta+Alt+b");
  await button(page, "Show long tasks").click();
  const tab = page.getByRole("tabpanel", { name: "Long tasks" });
  await button(tab, "New task").click();
  await ui.dialog.getByLabel("Goal").fill("Port the walrus");
  await ui.dialog.getByLabel("Commands that must pass").fill("grep good state");
  await ui.dialog.getByLabel("What only you can confirm").fill("It reads well");
  await button(ui.dialog, "Create the task").click();
  await button(tab, "All tasks").and(page.locator(":focus")).waitFor();

  await lab.reins("task", "checkpoint", "1", "Half is ported", "--cwd", lab.facts.project);
  await tab.getByText("Half is ported").waitFor();
  await button(tab, "Continue in a new session").click();
  await tab.getByText("This session").waitFor();
  await expect.poll(() => ui.pane().prompt.inputValue()).toBe("Go on with task #1, from its next step.");

  const verdicts = () =>
    expect.poll(() => tab.getByTestId("criterion").evaluateAll((rows) => rows.map((row) => row.dataset.verdict)));
  await button(tab, "Attest").click();
  await verdicts().toEqual(["unverified", "passed"]);
  write("good again");
  await button(tab, "Verify").click();
  await verdicts().toEqual(["passed", "stale"]);
  expect(await axeFaults(page)).toEqual([]);

  await button(tab, "Attest").click();
  await button(tab, "Complete").click();
  await textOf(tab.getByTestId("task-state")).toBe("#1 · Done");
});
