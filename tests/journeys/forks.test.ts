import { execFileSync } from "node:child_process";
import { expect } from "vitest";
import { axeFaults } from "./support/audit";
import { test } from "./support/journey";
import { button, countOf, textOf } from "./support/workbench";

test("a session is forked from a turn, and each leads to the other", async ({ begin }) => {
  const { lab, ui } = await begin("bad");
  const { page, dialog } = ui;
  await lab.reins("run", "--harness", "bad", "apple");
  const [{ id }] = JSON.parse(await lab.reins("--json", "session", "list"));
  await lab.reins("run", "--session", id, "banana");
  await ui.sessions.first().click();
  const pane = ui.pane();
  await countOf(button(pane.root, "Fork from this turn")).toBe(2);
  await button(pane.root, "Fork from this turn").first().click();

  await dialog.getByRole("radio", { name: /^A new worktree/ }).check();
  await button(dialog, "Fork").click();
  await textOf(dialog.getByRole("alert")).toContain("not in a git repository");
  expect(await axeFaults(page)).toEqual([]);
  await dialog.getByRole("radio", { name: /^The same folder/ }).check();
  await button(dialog, "Fork").click();
  const lineage = pane.root.getByTestId("lineage");
  await textOf(lineage).toContain("Forked from apple");
  await textOf(pane.messages).toBe("heard: apple");
  await pane.send("cherry");
  await textOf(pane.timeline).toContain("a new thread was given a packet");
  await pane.turnIs("completed");

  await lineage.getByRole("button").click();
  await textOf(lineage).toContain("Forked into apple");
  await textOf(pane.messages).toBe("heard: apple\nheard: banana");
  expect(await axeFaults(page)).toEqual([]);
  await button(pane.title, "Lineage: 1 fork").click();
  await page.getByRole("menuitem", { name: /after turn 1/ }).click();
  await textOf(lineage).toContain("Forked from");
});

test("two harnesses are compared, and one's work is merged", async ({ begin }) => {
  const { lab, ui } = await begin("reins", "bad");
  const { project, env } = lab.facts;
  const { page, dialog } = ui;
  const sh = (line: string) => execFileSync("sh", ["-c", line], { cwd: project, env, encoding: "utf8" }).trim();
  sh("git init -q && echo old >a.txt && git add . && git commit -qm Begin");
  await ui.openProject(project);
  await ui.pane().prompt.fill("/compare");
  await page.getByRole("option", { name: /^\/compare/ }).click();
  for (const [index, name] of ["bad", "Reins"].entries()) {
    await button(dialog, new RegExp(`^Harness ${index + 1}: `)).click();
    await page.getByRole("menuitemradio", { name: new RegExp(`^(\\w\\w? )?${name}`) }).click();
    await page.getByRole("menu").waitFor({ state: "detached" });
  }
  await dialog.getByRole("textbox", { name: "Prompt" }).fill('@script [{"shell": "echo new >a.txt"}] die');
  await dialog.getByRole("textbox", { name: "Check" }).fill("grep new a.txt");
  expect(await axeFaults(page)).toEqual([]);
  await button(dialog, "Compare").click();
  await countOf(page.getByTestId("pane")).toBe(2);
  await button(page.getByTestId("request"), "Allow once").click();

  await button(page, "Show the comparison").first().click();
  const cells = (row: string) => dialog.getByRole("row", { name: new RegExp(`^${row}`) }).getByRole("cell");
  await textOf(cells("Turn")).toMatch(/^Failed.*\nCompleted$/);
  await textOf(cells("Gate").last()).toBe("Passed");
  await textOf(cells("Changes")).toMatch(/^No changes *\n1 file \+1 −1a\.txt/);
  expect(await axeFaults(page)).toEqual([]);
  await button(cells("Choice").last(), "Keep").click();
  await button(dialog, "Drop the others and merge…").click();
  await button(dialog, "Merge").click();
  await textOf(page.getByTestId("toast")).toContain("Merged into");
  await countOf(page.getByTestId("pane")).toBe(1);
  expect(sh("cat a.txt; git worktree list | wc -l")).toMatch(/^new\s+2$/);
});
