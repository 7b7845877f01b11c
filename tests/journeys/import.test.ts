import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { axeFaults } from "./support/audit";
import { test } from "./support/journey";
import { button, countOf, textOf } from "./support/workbench";

test("history is previewed, stopped, imported and continued, and what was skipped is explained", async ({ begin }) => {
  const { lab, ui } = await begin();
  const { page, dialog } = ui;
  const { root, project, badHarness } = lab.facts;
  const file = join(root, "threads");
  const old = join(root, "old");
  const thread = (prompt: string, cwd: string, day: number) => ({
    sessionId: `thread-${day}`,
    cwd,
    updatedAt: `2026-05-0${day}T10:00:00Z`,
    prompts: [prompt],
  });
  const threads = [thread("Fix the kettle", project, 1), thread("Paint the shed", old, 2)];
  mkdirSync(old);
  writeFileSync(file, JSON.stringify([...threads, thread("hang", project, 3)]));
  await lab.reins("harness", "add", "bad", "--", ...badHarness, "--history", file);
  await button(page, /^Harness: bad/).waitFor();

  await button(page, "Import history…").first().click();
  await textOf(dialog.getByRole("listitem")).toContain("3 new");
  await button(dialog, "Import 3 conversations").waitFor();
  expect(await axeFaults(page)).toEqual([]);
  await button(dialog, "Import 3 conversations").click();
  await dialog.getByRole("progressbar").waitFor();
  await textOf(dialog).toContain("2 of 3 conversations");
  await button(dialog, "Stop importing").click();
  await textOf(dialog).toContain("What was imported stays");
  await countOf(ui.sessions).toBe(2);

  writeFileSync(file, JSON.stringify([...threads, thread("Lost", join(root, "lost"), 4), thread("Tea", project, 5)]));
  await button(dialog, "Look again").click();
  await button(dialog, "Import 2 conversations").click();
  await textOf(dialog.getByRole("status")).toContain("Imported 1 conversation.2 unchanged");
  await dialog.getByText("The project folder is gone").click();
  await dialog.getByText(join(root, "lost")).waitFor();
  expect(await axeFaults(page)).toEqual([]);
  await button(dialog, "Done").click();

  const pane = ui.pane();
  await ui.sessions.getByText("Fix the kettle").click();
  await pane.root.getByText("Imported from bad").waitFor();
  await pane.send("Is it fixed?");
  await textOf(pane.messages.last()).toBe("heard: Is it fixed?");
  await pane.turnIs("completed");

  rmSync(old, { recursive: true });
  await ui.sessions.getByText("Paint the shed").click();
  await pane.root.getByText("This session’s project folder is gone").waitFor();
});
