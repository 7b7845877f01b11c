import { execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { axeFaults } from "./support/audit";
import { test } from "./support/journey";
import { button, countOf, textOf } from "./support/workbench";

test("a worktree is set up, noticed when it is switched, and removed with its work listed", async ({ begin }) => {
  const { lab, ui } = await begin("bad");
  const { page, dialog } = ui;
  const { project, env } = lab.facts;
  const git = (cwd: string, ...args: string[]) => execFileSync("git", args, { cwd, env, encoding: "utf8" }).trim();
  git(project, "init", "-q", "-b", "main");
  git(project, "commit", "-q", "--allow-empty", "-m", "Begin");
  await ui.openProject(project);
  const pane = ui.pane();

  async function pick(role: "menuitem" | "menuitemradio", name: RegExp) {
    await button(pane.root, /^Work in: /).click();
    await page.getByRole(role, { name }).click();
    await page.getByRole("menu").waitFor({ state: "detached" });
  }
  await pick("menuitemradio", /^New worktree/);
  await pick("menuitem", /^Worktree set-up/);
  await dialog.getByLabel("Files to copy").fill(".env");
  await dialog.getByLabel("Set-up command").fill("echo installing; cat .env");
  expect(await axeFaults(page)).toEqual([]);
  await button(dialog, "Save").click();
  await dialog.waitFor({ state: "detached" });

  await pane.prompt.fill("Tidy the parser");
  await button(pane.root, "Send").click();
  await textOf(dialog).toContain("echo installing; cat .env");
  await button(dialog, "Trust and send").click();
  await textOf(pane.root.getByTestId("worktree-progress")).toMatch(/set-up command failed.*\ninstalling\n/s);
  expect(await pane.prompt.inputValue()).toBe("Tidy the parser");
  expect(await axeFaults(page)).toEqual([]);

  writeFileSync(join(project, ".git/info/exclude"), ".env\n");
  writeFileSync(join(project, ".env"), "A=1\n");
  await pane.send("Tidy the parser");
  await pane.turnIs("completed");
  await countOf(page.getByRole("region", { name: "my 项目" }).getByTestId("session-row")).toBe(1);
  const folder = `${await ui.sessions.getAttribute("data-cwd")}`;
  await button(pane.title, `Worktree on ${git(folder, "branch", "--show-current")}`).waitFor();

  git(folder, "switch", "-q", "-c", "other");
  await pane.prompt.fill("Go on");
  await button(pane.root, "Send").click();
  const notice = pane.root.getByTestId("worktree-notice");
  await textOf(notice).toContain("was switched to other");
  await button(notice, "Go on with this branch").click();
  await notice.waitFor({ state: "detached" });
  await pane.send("Go on");
  await textOf(pane.messages.last()).toBe("heard: Go on");
  await pane.turnIs("completed");

  writeFileSync(join(folder, "early.txt"), "");
  await button(pane.title, "Worktree on other").click();
  await button(dialog, "Remove other").click();
  await textOf(dialog).toContain("Untracked filesearly.txt");
  writeFileSync(join(folder, "late.txt"), "");
  await button(dialog, "Remove and lose this work").click();
  await textOf(dialog).toMatch(/nothing was removed.*late\.txt/);
  expect(await axeFaults(page)).toEqual([]);
  await button(dialog, "Remove and lose this work").click();
  await textOf(dialog).toContain("There are no worktrees");
  expect(existsSync(folder)).toBe(false);
  await button(dialog, "Close").click();

  await button(notice, "Make it again").click();
  await notice.waitFor({ state: "detached" });
  expect(existsSync(join(folder, ".env"))).toBe(true);
  await button(page, /^New session/)
    .first()
    .click();
  await button(pane.root, "Work in: New worktree").waitFor();
});
