import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { axeFaults } from "./support/audit";
import { writeFiles } from "./support/changes";
import { test } from "./support/journey";
import { button, countOf, textOf } from "./support/workbench";

test("rules are edited beside an outside edit, a task is routed, and a guess is accepted", async ({ begin }) => {
  const { lab, ui } = await begin("reins");
  const { page } = ui;
  const home = `${lab.facts.env.REINS_HOME}`;
  const held = (file: string) => expect.poll(() => readFileSync(join(home, file), "utf8"));

  await ui.openSettings("Rules");
  await page.getByRole("textbox", { name: "Text of your rules" }).fill("Use pnpm.");
  writeFiles(home, { "rules/personal.md": "From my editor." });
  await button(page, "Save").click();
  await expect.poll(() => page.getByRole("textbox", { name: "The file’s text" }).inputValue()).toBe("From my editor.");
  await held("rules/personal.md").toBe("From my editor.");
  await page.getByRole("textbox", { name: "Task" }).fill("解决合并冲突");
  await textOf(page.locator("[data-outcome=chosen]")).toBe("gitChosen · keywords: 合并, 冲突");
  expect(await axeFaults(page)).toEqual([]);
  await button(page, "Replace it with mine").click();
  await held("rules/personal.md").toBe("Use pnpm.");
  await held("rules/personal.md.bak").toBe("From my editor.");

  const code = join(`${lab.facts.env.HOME}`, "code");
  writeFiles(code, { "api/go.mod": "module x.dev/api", "web/go.mod": "require x.dev/api v1.0.0" });
  await ui.openSettings("Repositories");
  await page.getByRole("textbox", { name: "Folder to look in" }).fill(code);
  await button(page, "Discover").click();
  await button(page, "Accept: web depends on api").click();
  await countOf(page.locator("[data-testid=relation][data-state=accepted]")).toBe(1);
  await held("repositories.toml").toContain('state = "accepted"');
  writeFiles(code, { "web/go.mod": "" });
  await button(page, "Verify").click();
  await textOf(page.getByTestId("repo-finding")).toContain("go.mod:1 no longer shows it");
  expect(await axeFaults(page)).toEqual([]);
});
