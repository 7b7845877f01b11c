import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { axeFaults } from "./support/audit";
import { test } from "./support/journey";
import { button, countOf, textOf } from "./support/workbench";

test("a correction waits in the inbox, and once accepted is found, promoted and forgotten", async ({ begin }) => {
  const { lab, ui } = await begin("bad");
  const { page, settings } = ui;
  await lab.reins("run", "--harness", "bad", "No, use pnpm instead of npm. Never commit to main.");
  await button(page, /^Memory proposals ?2$/).click();
  const proposals = settings.getByTestId("memory-proposal");
  const entries = settings.getByTestId("memory-entry");
  await button(proposals.filter({ hasText: "Never commit" }), "Reject").click();
  await countOf(proposals).toBe(1);

  await button(proposals, "Edit and accept").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Why (optional)").fill("The lockfile is pnpm’s");
  await button(dialog, "Accept").click();
  await textOf(entries).toMatch(/^Use pnpm instead of npm\.Why: The lockfile is pnpm’sConstraintFrom a session · bad/);
  await countOf(dialog).toBe(0);

  await button(settings.getByRole("region", { name: "Your profile" }), "Add").click();
  await dialog.getByLabel("What to remember").fill("Likes short answers");
  await button(dialog, "Save").click();
  await settings.getByText(/^1 of 32 entries/).waitFor();
  await countOf(dialog).toBe(0);
  expect(await axeFaults(page)).toEqual([]);

  const search = settings.getByRole("textbox", { name: "Search this project’s memory" });
  await search.fill("yarn");
  await settings.getByText("No entry matches.").waitFor();
  await search.fill("lockfile");
  const entry = entries.filter({ hasText: "pnpm" });
  await button(entry, "More actions").click();
  await page.getByRole("menuitem", { name: "Propose for the project’s docs" }).click();
  await button(proposals.filter({ hasText: "docs/constraints.md" }), "Accept").click();
  await countOf(proposals).toBe(0);
  expect(readFileSync(join(lab.facts.project, "docs/constraints.md"), "utf8")).toContain("Use pnpm instead of npm.");

  await button(entries.filter({ hasText: "short answers" }), "More actions").click();
  await page.getByRole("menuitem", { name: "Forget…" }).click();
  await button(dialog, "Forget").click();
  await settings.getByText(/^0 of 32 entries/).waitFor();
  await countOf(dialog).toBe(0);

  await button(entry, "From a session · bad").click();
  await ui.pane().root.getByText("heard: No, use pnpm").waitFor();
  await countOf(button(page, /^Memory proposals/)).toBe(0);
});
