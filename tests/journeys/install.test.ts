import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { axeFaults } from "./support/audit";
import { test } from "./support/journey";
import { button, textOf } from "./support/workbench";

test("the rules are previewed, installed, taken over, restored and uninstalled", async ({ begin }) => {
  const { lab, ui } = await begin("bad");
  const file = join(`${lab.facts.env.HOME}`, ".codex/AGENTS.md");
  const mine = "\ufeffUse tabs.\r\n";
  const read = () => readFileSync(file, "utf8");
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, mine);

  await ui.openSettings("Rules");
  const section = ui.settings.getByRole("region", { name: "Outside Reins" });
  const codex = section.getByRole("listitem").filter({ hasText: /^Codex/ });
  await button(codex, "Install… Codex").click();
  await textOf(ui.dialog).toMatch(/Edited .*AGENTS\.md\+ <!-- reins:begin/);
  expect(read()).toBe(mine);
  expect(await axeFaults(ui.page)).toEqual([]);
  await button(ui.dialog, "Install").click();
  await textOf(codex).toMatch(/^Codex Installed/);

  const edited = `${read().replace("<!-- reins:end", "An edit\r\n<!-- reins:end")}Added.\r\n`;
  writeFileSync(file, edited);
  await button(codex, "Uninstall… Codex").click();
  await textOf(ui.dialog).toMatch(/Reins’s part of the file was edited/);
  await button(ui.dialog, "Back up and take over").click();
  await textOf(codex).toMatch(/^Codex Not installed/);
  expect(read()).toBe(`${mine}Added.\r\n`);

  await button(section, "Go back one step…").click();
  await button(ui.dialog, "Restore").click();
  await textOf(codex).toMatch(/^Codex Blocked/);
  expect(read()).toBe(edited);
});
