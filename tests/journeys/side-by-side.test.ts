import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { test } from "./support/journey";
import { script } from "./support/programs";
import { button, countOf, textOf } from "./support/workbench";

const HARNESSES = ["Codex", "Claude Code", "Cline"];

test("three harnesses work at once, and go on after Reins is killed", async ({ begin }) => {
  const { lab, ui } = await begin("codex", "claude", "cline");
  await ui.openProject(lab.facts.project);
  const panes = HARNESSES.map((name, index) => ({ name, index, pane: ui.pane(index), file: `${index}.txt` }));

  for (const { name, index, pane, file } of panes) {
    if (index > 0) await button(ui.pane(index - 1).root, "Split right").click();
    await pane.choose("Harness", name);
    await pane.send(script({ write: { path: file, content: `from ${name}\n` } }, { text: `**${name}** is done` }));
  }
  await countOf(ui.sessions.filter({ hasText: "Waiting" })).toBe(3);
  for (const { name, pane, file } of panes) {
    await textOf(pane.request.getByTestId("diff")).toContain(`from ${name}`);
    await button(pane.request, "Allow once").click();
    await textOf(pane.messages.locator("strong")).toBe(name);
    await pane.turnIs("completed");
    expect(readFileSync(join(lab.facts.project, file), "utf8").trim()).toBe(`from ${name}`);
  }

  for (const { pane } of panes) await pane.send(script({ text: "so far ", repeat: 5000, delay_ms: 50 }));
  // An open item is saved about once a second, so three seconds of text show that its start is safe.
  for (const { pane } of panes) await textOf(pane.messages.last()).toContain("so far ".repeat(60));
  await lab.kill();
  await textOf(ui.page.getByRole("alert")).toContain("Reconnecting");

  await lab.serve();
  await ui.page.goto(lab.url);
  for (const { pane } of panes) {
    await pane.turnIs("interrupted");
    await textOf(pane.messages.last()).toContain("so far");
    await button(pane.root, "Continue").click();
  }
  // "Continue" names no script, so the model says this only if the harness still has the earlier prompt.
  for (const { pane } of panes) {
    await textOf(pane.timeline).toMatch(/Continue from where.*so far/s);
    await button(pane.root, "Stop").click();
    await pane.turnIs("cancelled");
  }
});

test("a turn that a terminal began is shown live, and can be stopped", async ({ begin }) => {
  const { lab, ui } = await begin("bad");
  const run = lab.reins("run", "--harness", "bad", "be a daemon").catch((error: { code: number }) => error.code);
  await ui.sessions.filter({ hasText: "be a daemon" }).click();
  await textOf(ui.pane().messages).toContain("started");
  await button(ui.pane().root, "Stop").click();
  await ui.pane().turnIs("cancelled");
  expect(await run).toBe(130);
});
