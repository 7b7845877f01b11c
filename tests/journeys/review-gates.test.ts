import { execFileSync } from "node:child_process";
import { expect } from "vitest";
import { cue } from "../window/support/model";
import { axeFaults } from "./support/audit";
import { test } from "./support/journey";
import { button, textOf } from "./support/workbench";

test("a review is set up, asks for its base and shows findings, and a plan gate is overridden", async ({ begin }) => {
  const { lab, ui } = await begin("reins", "kiro");
  const { page } = ui;
  const { project, env } = lab.facts;
  const finding = { file: "a.txt", line: 1, severity: "major", message: "It is <b>wrong</b>" };
  await cue(lab, "</verdict-", { verdict: { verdict: "fail", summary: "Not yet", findings: [finding] } });
  const commit = "git -c user.name=Lab -c user.email=lab@example.invalid commit -qm first --allow-empty";
  execFileSync("sh", ["-ec", `git init -qb main; ${commit}; git branch develop; echo a > a.txt`], {
    cwd: project,
    env,
  });
  await ui.openProject(project);
  const pane = ui.pane();
  await pane.choose("Harness", "Kiro");
  await pane.send("hello");
  await pane.turnIs("completed");

  await pane.prompt.fill("/gate ");
  await page.getByRole("option", { name: "Edit the gate…" }).click();
  const dialog = page.getByRole("dialog", { name: "Edit the gate" });
  for (const name of ["Final review", "Plan gate"])
    await dialog.getByRole("radiogroup", { name }).getByRole("radio", { name: "Always" }).check();
  await dialog.getByRole("button", { name: /^Final review: Reviewer/ }).click();
  await page.getByRole("menuitemradio", { name: /^Reins/ }).click();
  await page.getByRole("menu").waitFor({ state: "detached" });
  expect(await axeFaults(page)).toEqual([]);
  await button(dialog, "Save").click();
  await textOf(page.getByTestId("gate-badge")).toBe("Plan gate: Shut");

  await pane.prompt.fill("/verify");
  await page.getByRole("option", { name: /verify/ }).click();
  await button(page.getByRole("dialog", { name: "Choose the base branch" }), "Use this branch").click();
  const section = page.getByRole("region", { name: "Gate" });
  await textOf(section.getByTestId("gate-verdict")).toBe("Failed");
  await textOf(section.getByRole("list", { name: "Findings" })).toBe("Majora.txt:1It is <b>wrong</b>");
  expect(await axeFaults(page)).toEqual([]);

  await button(section, "Override").click();
  await textOf(section.getByTestId("plan-gate")).toContain("You let the work start without a pass.");
  await button(section, /^Open the session of the reviewer, Reins/).click();
  await page.getByText("You are reviewing another agent's work").waitFor();
});
