import { expect } from "vitest";
import { axeFaults } from "./support/audit";
import { test } from "./support/journey";
import { button, countOf, textOf } from "./support/workbench";

test("a task is handed on after a login failure, stays put when a handoff fails, and is reviewed", async ({
  begin,
}) => {
  const { lab, ui } = await begin("bad", "pi");
  const { page, dialog } = ui;
  const pane = ui.pane();
  const dividers = pane.root.getByTestId("handoff");
  async function handOff() {
    await button(dialog, "Send").click();
    await dialog.waitFor({ state: "detached" });
  }

  await ui.openProject(lab.facts.project);
  await button(pane.root, /^Harness: /).waitFor();
  await pane.choose("Harness", "Pi");
  await pane.send('Mend the gutter @script [{"status":401}] today');
  await pane.turnIs("failed");
  await button(pane.root, "Continue with bad").click();
  await textOf(dividers).toContain("Pi handed off to bad · Continue");
  await textOf(pane.messages).toContain("<record>");
  await pane.turnIs("completed");

  await pane.prompt.fill("/switch bad reanalyze then die");
  await page.getByRole("option", { name: /Re-analyse/ }).click();
  await handOff();
  await textOf(dividers).toContain("bad did not take over");
  await button(pane.root, "Try the handoff again").waitFor();

  const note = dialog.getByRole("textbox", { name: "Prompt" });
  async function openFromPicker() {
    await button(pane.root, "Harness: bad").click();
    await page.getByRole("menuitemradio", { name: /Pi$/ }).click();
  }
  for (const draft of ["", "Begun in the composer, "]) {
    await pane.prompt.fill(draft);
    await openFromPicker();
    await note.fill(`${draft}half a thought`);
    await note.press("Escape");
    await openFromPicker();
    expect(await note.inputValue()).toBe(`${draft}half a thought`);
    await button(dialog, "Cancel").click();
    await dialog.waitFor({ state: "detached" });
  }

  await pane.prompt.fill('@script [{"text":"Looks sound"}]');
  await openFromPicker();
  await dialog.getByRole("radio", { name: "Independent review" }).check();
  await handOff();
  await textOf(pane.messages.last()).toBe("Looks sound");
  await pane.turnIs("completed");
  await textOf(pane.root.getByTestId("handoff-badge")).toBe("Review");
  await button(pane.root, "Harness: Pi").waitFor();
  await expect.poll(() => pane.prompt.inputValue()).toBe("");
  expect(await axeFaults(page)).toEqual([]);

  await button(dividers.last(), "Packet").click();
  await dialog.getByText("The packet of turn 4").waitFor();
  await dialog.press("Escape");
  await dialog.waitFor({ state: "detached" });
  await button(pane.root, "Show the trajectory").click();
  await countOf(page.getByTestId("holder")).toBe(3);
});
