import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { axeFaults } from "./support/audit";
import { test } from "./support/journey";
import { button, textOf } from "./support/workbench";

test("a worktree's work is committed, proposed, rid of a conflict and squashed", async ({ begin }) => {
  const { lab, ui } = await begin("bad");
  const { root, project, env } = lab.facts;
  const { page, dialog } = ui;
  const sh = (line: string) => execFileSync("sh", ["-c", line], { cwd: project, env, encoding: "utf8" }).trim();
  const script = (path: string, body: string) => writeFileSync(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  sh("git init -q && echo old >a.txt && git add . && git commit -qm Begin");
  sh('git init -q --bare ../remote.git && git remote add origin "$PWD/../remote.git"');
  await lab.reins("run", "--harness", "bad", "--worktree", "Rewrite a");
  const [{ id }] = JSON.parse(await lab.reins("--json", "session", "list"));
  const file = join(JSON.parse(await lab.reins("--json", "session", "show", id)).cwd, "a.txt");
  writeFileSync(file, "new\n");
  await ui.sessions.first().click();
  await ui.pane().turnIs("completed");

  async function fromPalette(label: string) {
    await page.keyboard.press("Control+k");
    await dialog.getByRole("combobox").fill(label);
    await page.getByRole("option", { name: label }).first().click();
  }
  async function finish(verb: string, notice: string) {
    await button(dialog, verb).click();
    await textOf(page.getByTestId("toast")).toContain(notice);
    await dialog.waitFor({ state: "detached" });
  }

  const hook = join(project, ".git/hooks/pre-commit");
  script(hook, "echo 'a.txt: lint failed'; exit 1");
  await fromPalette("Commit the changes…");
  const message = dialog.getByRole("textbox", { name: "Message" });
  await message.and(page.locator(":focus")).waitFor();
  expect(await message.inputValue()).toBe("Rewrite a");
  await message.fill("Rewrite");
  await page.mouse.click(5, 5);
  await message.fill("Rewrite a");
  await message.press("Control+Enter");
  await textOf(dialog.getByRole("alert")).toContain("a.txt: lint failed");
  expect(await axeFaults(page)).toEqual([]);
  rmSync(hook);
  await finish("Commit", "Committed");

  await fromPalette("Review changes");
  const bar = page.getByRole("region", { name: "Git" });
  await bar.getByRole("img", { name: "1 ahead of main, 0 behind" }).waitFor();
  await button(bar, "Push").click();
  await finish("Push", "Pushed to origin");
  expect(sh("git -C ../remote.git log --branches --format=%s")).toBe("Rewrite a\nBegin");
  script(join(root, "bin/gh"), "echo https://forge.invalid/o/r/pull/1");
  await button(bar, "Pull request").click();
  await finish("Push and open", "The pull request is open");

  sh("echo theirs >a.txt && git commit -qam Theirs");
  await button(bar, "Merge").click();
  await button(dialog, "Merge").click();
  await textOf(dialog.getByRole("alert")).toContain("conflicts with main in a.txt");
  await finish("Hand to the harness", "resolving the conflict");
  await textOf(ui.pane().messages).toContain("these files conflict");
  await ui.pane().turnIs("completed");
  await textOf(bar).toContain("1 file in conflict");

  writeFileSync(file, "both\n");
  await button(bar, "Merge").click();
  await dialog.getByRole("radio", { name: "Squash" }).check();
  expect(await axeFaults(page)).toEqual([]);
  await finish("Merge", "Merged into main");
  expect(sh("git log --format=%s")).toBe("Rewrite a\nTheirs\nBegin");
  expect(readFileSync(join(project, "a.txt"), "utf8")).toBe("both\n");
});
