import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { axeFaults } from "./support/audit";
import { draftOf, savedView } from "./support/drafts";
import { test } from "./support/journey";
import { button, countOf, textOf } from "./support/workbench";

test("a task is delegated, a team is built from an edited role, and both can be switched off", async ({ begin }) => {
  const { lab, ui } = await begin("bad", "reins");
  const { page, dialog, settings } = ui;
  const pane = ui.pane();
  const capsules = pane.root.getByTestId("draft-chip");
  const card = pane.root.getByTestId("delegate");
  const cardIs = (state: string) => expect.poll(() => card.getAttribute("data-status")).toBe(state);
  async function nameHarness(before: string) {
    await pane.prompt.fill(`${before}#rei`);
    await page.getByRole("option", { name: /^Reins/ }).click();
    await textOf(capsules).toContain("Reins");
  }

  await ui.openProject(lab.facts.project);
  await button(pane.root, /^Harness: /).waitFor();
  await pane.choose("Harness", "bad");
  await nameHarness("");
  await capsules.click();
  await draftOf(pane).toBe("");
  await nameHarness("/delegate ");
  await savedView(page).toContain("/delegate #[Reins]");
  await page.reload();
  await textOf(capsules).toContain("Reins");
  await pane.prompt.and(page.locator(":focus")).waitFor();
  await page.keyboard.insertText('Touch it @script [{"shell":"touch made"},{"text":"It is made"}]');
  await button(pane.root, "Send").click();

  await textOf(pane.request.getByRole("heading")).toBe("reins-1 wants to run a command");
  await pane.request.getByText("Allow once").click();
  await cardIs("done");
  await card.getByText("It is made", { exact: true }).waitFor();
  await countOf(pane.root.getByTestId("turn-end")).toBe(0);
  await textOf(page.getByTestId("child-row")).toContain("Touch it");
  await button(card, /^Delegated to Reins/).click();
  await textOf(card.getByTestId("team-prompt")).toContain("From you");
  await button(card, "Follow up").click();
  await card.getByRole("textbox").fill('More @script [{"text":"Half","hold":true}]');
  await button(card, "Send").click();
  await card.getByText("Half", { exact: true }).waitFor();
  await button(card, "Cancel the task").click();
  await cardIs("cancelled");

  await button(pane.root, "Show the trajectory").click();
  const lanes = page.getByTestId("team-lane");
  await textOf(lanes).toBe("Lead\nreins-1");
  await lanes.locator("[data-kind=approval]").dispatchEvent("click");
  await textOf(page.getByTestId("trajectory")).toContain("touch made");
  expect(await axeFaults(page)).toEqual([]);

  await ui.openSettings("Collaboration");
  await button(settings, "Edit Implementer").click();
  await dialog.getByRole("textbox").fill("---\nread-only: perhaps\n---\nOnly sonnets.");
  await button(dialog, "Save").click();
  await textOf(dialog.getByRole("alert")).toContain("line 2");
  await dialog.getByRole("textbox").fill("Only sonnets.");
  await button(dialog, "Save").click();
  await settings.getByText("Edited", { exact: true }).waitFor();
  expect(readFileSync(join(dirname(lab.settingsFile), "roles/implementer.md"), "utf8")).toBe("Only sonnets.");
  await button(page, "Back to the workbench").click();

  await pane.prompt.fill("/team");
  await page.getByRole("option", { name: /^\/team/ }).click();
  for (const place of [4, 3, 1]) await button(dialog, `Leave out member ${place}`).click();
  await dialog.getByRole("textbox", { name: /^Goal/ }).fill("Write verse");
  expect(await axeFaults(page)).toEqual([]);
  await button(dialog, "Build the team").click();
  await textOf(pane.messages).toMatch(/heard: .*Write verse.*You lead a team: implementer/s);
  await textOf(page.getByTestId("child-row")).toContain("implementer");

  await ui.openSettings("Collaboration");
  await settings.getByRole("switch", { name: "Collaboration" }).click();
  await settings.getByRole("switch", { name: "Teams", checked: false, disabled: true }).waitFor();
  await expect.poll(() => readFileSync(lab.settingsFile, "utf8")).toContain("enabled = false");
  await button(page, "Back to the workbench").click();
  await pane.prompt.fill("#rei");
  await page.getByText("No matching sessions").waitFor();
});
