import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { axeFaults } from "./support/audit";
import { writeFiles } from "./support/changes";
import { test } from "./support/journey";
import { button, countOf, textOf } from "./support/workbench";

const skill = (name: string, about: string) => `---\nname: ${name}\ndescription: ${about}\n---\nSteps\n`;

test("a dropped pack installs, and a skill is replaced, disabled, removed and brought back", async ({ begin }) => {
  const { lab, ui } = await begin("bad");
  const { page } = ui;
  const { root } = lab.facts;
  const installed = join(`${lab.facts.env.HOME}`, ".codex/skills");
  const row = (shelf: string, name: string) =>
    page.getByRole("list", { name: shelf, exact: true }).getByRole("listitem", { name, exact: true });
  writeFiles(root, {
    "home/.codex/config.toml": "",
    "技能 pack/skills/plan/skill.md": `\ufeff${skill("plan", "Use when: <b>lost</b>").replaceAll("\n", "\r\n")}`,
    "技能 pack/skills/plan/run.sh": "#!/bin/sh\n",
    "技能 pack/skills/tidy/SKILL.md": skill("tidy", "Sweeps"),
    "newer/SKILL.md": skill("tidy", "Mops"),
  });
  await ui.openSettings("Skills");
  await page.getByText("No harness has a skill yet").waitFor();

  // Only a drag that the browser itself begins can carry a folder.
  const browser = await page.context().newCDPSession(page);
  const data = { items: [], files: [join(root, "技能 pack")], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"] as const) {
    await browser.send("Input.dispatchDragEvent", { type, x: 700, y: 300, data });
  }
  await textOf(row("Global", "plan")).toMatch(/Use when: <b>lost<\/b>.*Codex/);
  expect(statSync(join(installed, "plan/run.sh")).mode & 0o100).toBe(0o100);

  const source = page.getByRole("textbox", { name: "Git URL or path" });
  await source.fill(join(root, "newer"));
  await button(page, "Install").click();
  await button(ui.dialog, "Replace").click();
  await textOf(row("Removed and replaced", "tidy")).toContain("Sweeps");
  expect(readFileSync(join(installed, "tidy/SKILL.md"), "utf8")).toContain("Mops");
  await ui.dialog.waitFor({ state: "detached" });
  expect(await axeFaults(page)).toEqual([]);

  await page.getByRole("switch", { name: "Enable plan" }).click();
  await textOf(page.getByTestId("toast")).toContain("Disabled plan");
  expect(existsSync(join(installed, "plan"))).toBe(false);
  await button(page.getByTestId("toast"), "Undo").click();
  await page.getByRole("switch", { name: "Enable plan", checked: true }).waitFor();

  await page.getByRole("textbox", { name: "Search skills" }).fill("LOST");
  await countOf(row("Global", "tidy")).toBe(0);
  await button(page, "Remove plan").click();
  await button(row("Removed and replaced", "plan"), "Restore").click();
  await row("Global", "plan").waitFor();
  expect(existsSync(join(installed, "plan/SKILL.md"))).toBe(true);
});
