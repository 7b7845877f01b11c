import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { axeFaults } from "./support/audit";
import { savedView } from "./support/drafts";
import { test } from "./support/journey";
import { button, countOf, textOf } from "./support/workbench";

test("a team is steered from its workbench, replayed, and given a pane that lasts", async ({ begin }) => {
  const { lab, ui } = await begin("bad");
  const { page } = ui;
  const lead = ui.pane();
  await ui.openProject(lab.facts.project);
  await lead.send("Ship it");
  await lead.turnIs("completed");
  const [{ id }] = JSON.parse(await lab.reins("--json", "session", "list"));
  await lab.reins("team", "new", "--session", id, "--member", "Ada=implementer:bad", "--member", "小明=tester:bad");

  const bench = page.getByRole("region", { name: "Team workbench" });
  const details = bench.getByRole("region", { name: "Task details" });
  const node = (task: number) => bench.locator(`[data-task="${task}"]`);
  const statesAre = (...states: string[]) =>
    expect
      .poll(() => bench.locator("[data-task]").evaluateAll((all) => all.map((one) => one.getAttribute("data-state"))))
      .toEqual(states);
  const composer = await lead.prompt.boundingBox();
  await button(lead.root, /^Team /).click();
  await textOf(bench.getByTestId("member-card")).toMatch(/Lead.*Ada.*implementer.*小明.*tester/s);
  expect(await lead.prompt.boundingBox()).toEqual(composer);

  await button(lead.root, "Pause the team").click();
  await textOf(bench.getByRole("status")).toContain("The team is paused");
  await lab.reins("team", "task", id, "Build", "--owner", "Ada", "--rounds", "0", "--check", "cat ready.txt");
  await button(bench, "Add a task").click();
  await ui.dialog.getByRole("textbox", { name: "Title" }).fill("<b>Test</b>");
  await ui.dialog.getByRole("checkbox", { name: /Build/ }).check();
  await button(ui.dialog, "Owner: Any member").click();
  await page.getByRole("menuitemradio", { name: "小明" }).click();
  await button(ui.dialog, "Add").click();
  await ui.dialog.waitFor({ state: "detached" });
  await textOf(bench.getByTestId("lane").last()).toContain("<b>Test</b>");
  await statesAre("pending", "pending");

  // The check fails, so the second task cannot start.
  await button(bench, "Resume").click();
  await statesAre("failed", "pending");
  await button(bench, "Show the task").click();
  await textOf(details.getByTestId("output")).toContain("ready.txt");
  expect(await axeFaults(page)).toEqual([]);
  writeFileSync(join(lab.facts.project, "ready.txt"), "yes\n");
  await button(details, "Retry").click();
  await statesAre("done", "done");
  await node(1).press("ArrowRight");
  await node(2).and(page.locator(":focus")).press("Escape");

  await button(bench, "More for Ada").click();
  await page.getByRole("menuitem", { name: "Send a message" }).click();
  const box = bench.getByRole("textbox", { name: "Message Ada" });
  await box.and(page.locator(":focus")).fill("Thank you");
  await box.press("Enter");
  await textOf(bench.getByTestId("team-message").last()).toMatch(/You.*Ada.*Thank you/);

  await bench.getByRole("slider", { name: "The team’s history" }).press("Home");
  await countOf(bench.getByTestId("member-card")).toBe(2);
  await countOf(box.or(bench.locator("[data-task]"))).toBe(0);
  await button(bench, "Replay").click();
  await countOf(bench.getByTestId("member-card")).toBe(3);
  await bench.getByRole("slider", { name: "The team’s history" }).press("Home");
  await button(bench, "Back to now").click();
  await statesAre("done", "done");

  await bench.getByTestId("member-card").nth(1).click();
  await textOf(ui.pane(1).messages).toContain("Thank you");
  await button(ui.pane(1).root, "Back to the lead").click();
  await button(lead.root, "Open the team workbench in a pane").click();
  await savedView(page).toContain('\\"workbench\\":true');
  await page.reload();
  await ui.pane(2).root.locator(bench).waitFor();
  await statesAre("done", "done");
  await lead.prompt.waitFor();

  const zip = join(lab.facts.root, "team.zip");
  await lab.reins("session", "export", id, "-o", zip);
  await page.keyboard.press("Control+k");
  await ui.dialog.getByRole("combobox").fill("Open an export");
  const option = page.getByRole("option", { name: "Open an export…", exact: true });
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), option.click()]);
  await chooser.setFiles(zip);
  const viewer = page.getByRole("dialog", { name: /^Export: / });
  await button(viewer, /^Team /).click();
  await countOf(viewer.locator('[data-task][data-state="done"]')).toBe(2);
  await countOf(button(viewer, /Add a task|Pause the team|Send the message/)).toBe(0);
  await viewer.getByRole("slider", { name: "The team’s history" }).press("Home");
  await countOf(viewer.getByTestId("member-card")).toBe(2);
});

test("merging a team's branch warns of the tasks that it leaves out", async ({ begin }) => {
  const { lab, ui } = await begin("bad");
  const { project, env } = lab.facts;
  execFileSync("sh", ["-c", "git init -q && git commit -q --allow-empty -m Begin"], { cwd: project, env });
  const lead = ui.pane();
  await ui.openProject(project);
  await lead.send("Ship it");
  await lead.turnIs("completed");
  const [{ id }] = JSON.parse(await lab.reins("--json", "session", "list"));
  await lab.reins("team", "new", "--session", id, "--member", "Ada=implementer:bad");
  await lab.reins("team", "task", id, "Build", "--owner", "Ada", "--rounds", "0", "--check", "false");

  await button(lead.root, /^Team /).click();
  await button(ui.page.getByRole("region", { name: "Team workbench" }), /Branch/i).click();
  await ui.page.getByRole("menuitem", { name: /^Merge into/ }).click();
  await textOf(ui.dialog.getByRole("status")).toContain("leaves out 1 unfinished task");
});
