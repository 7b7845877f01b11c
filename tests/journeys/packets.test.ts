import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { axeFaults } from "./support/audit";
import { test } from "./support/journey";
import { button, textOf } from "./support/workbench";

test("a packet is read, edited, kept, picked up out of date, sent and viewed", async ({ begin }) => {
  const { lab, ui } = await begin("bad");
  const { page } = ui;
  const pane = ui.pane();
  await ui.openProject(lab.facts.project);
  await pane.send("Count the apples");
  await pane.turnIs("completed");

  const dialog = page.getByRole("dialog", { name: "Hand off" });
  const packet = dialog.getByRole("textbox", { name: "Packet" });
  const packetText = () => expect.poll(() => packet.inputValue());
  async function open() {
    await pane.prompt.fill("/switch bad continue");
    await page.getByRole("option", { name: /Continue/ }).click();
    await button(dialog, "Read or edit what it is told").click();
    await packet.waitFor();
  }
  await open();
  await dialog.getByRole("radio", { name: "Run the plan" }).check();
  await textOf(dialog.getByRole("alert")).toContain("no plan to run");
  await dialog.getByRole("radio", { name: "Re-analyse" }).check();
  await packetText().toContain("User: Count the apples");
  expect(await packet.inputValue()).not.toContain("heard:");
  await packet.fill(`${await packet.inputValue()}\nMind the pears. API_TOKEN=k9Xw2Lq7Vb4Zt8Rn`);

  await button(dialog, "User: Count the apples").click();
  await dialog.waitFor({ state: "detached" });
  await button(page.getByTestId("toast"), "Back to it").click();
  await packetText().toContain("Mind the pears");
  await button(dialog, "Keep for later").click();
  await dialog.waitFor({ state: "detached" });
  await textOf(page.getByTestId("toast")).toContain("Kept for later");

  writeFileSync(join(lab.facts.project, "later.txt"), "x");
  await open();
  await button(dialog, "Pick up").click();
  await dialog.getByText("Since it was built: 1 file changed.").waitFor();
  await packetText().toContain("API_TOKEN=[redacted]");
  expect(await axeFaults(page)).toEqual([]);
  await button(dialog, "Send").click();
  await dialog.waitFor({ state: "detached" });
  await textOf(pane.messages).toContain("Mind the pears");
  await pane.turnIs("completed");

  await button(pane.timeline, "Packet").click();
  const sent = page.getByRole("dialog", { name: "The packet of turn 2" }).getByRole("textbox", { name: "Packet" });
  await expect.poll(() => sent.inputValue()).toContain("Files that have changed since: 1.");
});
