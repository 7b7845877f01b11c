import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { axeFaults } from "./support/audit";
import { test } from "./support/journey";
import { stepsOf } from "./support/runs";
import { button, textOf } from "./support/workbench";

const RELEASE = `
[input.version]

[[step]]
id = "note"
run = 'echo "$VERSION" >> notes.txt; cat notes.txt'
env = { VERSION = "{{ inputs.version }}" }

[[step]]
id = "confirm"
needs = ["note"]
pause = "Publish {{ inputs.version }}?"

[[step]]
id = "publish"
needs = ["confirm"]
run = "cat ready.txt"
`;

test("a workflow is started, cancelled, answered, and resumed after a failure", async ({ begin }) => {
  const { lab, ui } = await begin();
  const { page } = ui;
  const { project, env } = lab.facts;
  const folder = join(`${env.REINS_HOME}`, "workflows");
  mkdirSync(folder);
  writeFileSync(join(folder, "release.toml"), RELEASE);
  writeFileSync(join(folder, "broken.toml"), '[[step]]\nid = "a"\nneeds = ["nobody"]\nrun = "true"\n');
  await ui.openProject(project);

  await button(page, "Automation").click();
  const automation = page.getByRole("main", { name: "Automation" });
  const workflow = (name: string) => automation.getByRole("article", { name });
  await textOf(workflow("broken")).toMatch(/Line 3:.*nobody/);
  expect(await button(workflow("broken"), "Run…").isDisabled()).toBe(true);
  await button(workflow("release"), "Run…").click();
  await ui.dialog.getByRole("textbox", { name: "version" }).fill("<b>2.0</b>");
  await button(ui.dialog, "Start").click();

  const { root, request } = ui.pane();
  const details = root.getByRole("region", { name: "Step details" });
  await stepsOf(root).toEqual(["passed", "waiting", "pending"]);
  await button(root, "Cancel the run").click();
  await stepsOf(root).toEqual(["passed", "cancelled", "blocked"]);
  await button(root, "Resume the run").click();
  await textOf(request).toContain("Publish <b>2.0</b>?");
  expect(await axeFaults(page)).toEqual([]);
  await button(request, "Go on").click();
  await stepsOf(root).toEqual(["passed", "passed", "failed"]);
  await textOf(details.getByTestId("output")).toContain("ready.txt");

  writeFileSync(join(project, "ready.txt"), "published\n");
  await button(root, "Resume the run").click();
  await stepsOf(root).toEqual(["passed", "passed", "passed"]);
  await textOf(details.getByTestId("output")).toBe("published");
  expect(readFileSync(join(project, "notes.txt"), "utf8")).toBe("<b>2.0</b>\n");

  await button(page, "Automation").click();
  await textOf(automation.getByRole("region", { name: "Recent runs" }).getByRole("button")).toMatch(/^Passedrelease/);
});
