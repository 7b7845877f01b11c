import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { axeFaults } from "./support/audit";
import { savedView } from "./support/drafts";
import { test } from "./support/journey";
import { script } from "./support/programs";
import { button, countOf, textOf } from "./support/workbench";

const limitHeaders = (used: number, seconds: number) => ({
  "x-codex-primary-used-percent": `${used}`,
  "x-codex-primary-window-minutes": "300",
  "x-codex-primary-reset-at": `${Math.round(Date.now() / 1000 + seconds)}`,
});

test("usage and rate limits follow the turns, and what is not reported is not zero", async ({ begin }) => {
  const { lab, ui } = await begin("codex", "bad");
  const { page, settings } = ui;
  const run = (harness: string, prompt: string) => lab.reins("run", "--harness", harness, prompt);
  await ui.openSettings("Usage");
  await settings.getByText("No turn ran in this period.").waitFor();

  await run("codex", script({ text: "Done", headers: limitHeaders(43, 3600) }));
  await run("bad", "hello");
  const row = (name: string) => settings.getByRole("row", { name: new RegExp(`^${name}`) }).getByRole("cell");
  await textOf(row("Codex")).toBe("1\n120\nUnknown");
  await textOf(row("bad")).toBe("1\nUnknown\nUnknown");
  await settings.getByRole("radio", { name: /^Tokens At least 120 1 turn unreported/ }).waitFor();

  await settings.getByRole("radio", { name: "Harness" }).press("ArrowRight");
  await row("gpt-5.5").first().waitFor();
  const chart = settings.getByRole("slider", { name: "Tokens by day" });
  const spoken = () => expect.poll(() => chart.getAttribute("aria-valuetext"));
  await spoken().toMatch(/: At least 120, gpt-5.5 · Codex 120$/);
  await chart.press("ArrowLeft");
  await spoken().toMatch(/: No turns$/);
  expect(await axeFaults(page)).toEqual([]);

  await page.keyboard.press("Escape");
  const limits = page.getByRole("navigation").getByRole("region", { name: "Rate limits" });
  await textOf(limits).toMatch(/^Codex5h used 43% resets .*\d\d:\d\d$/);
  expect(await axeFaults(page)).toEqual([]);
  await button(limits, /^Codex/).click();
  await settings.getByRole("heading", { name: "Usage", level: 1 }).waitFor();

  await run("codex", script({ text: "Done", headers: limitHeaders(96, 3600) }));
  await settings.getByText("96%").waitFor();
  await run("codex", script({ text: "Done", headers: limitHeaders(97, 8) }));
  await settings.getByText(/^No harness has reported any/).waitFor();
});

test("credits show at a turn's end, and each vendor's are a figure of their own", async ({ begin }) => {
  const { lab, ui } = await begin("kiro", "codebuddy");
  for (const harness of ["codebuddy", "kiro"]) await lab.reins("run", "--harness", harness, `Hello, ${harness}`);
  await ui.sessions.filter({ hasText: "kiro" }).click();
  await textOf(ui.pane().root.getByTestId("turn-end")).toContain("0.50 credits");

  await ui.openSettings("Usage");
  await ui.settings.getByRole("radio", { name: "Kiro credits 0.50" }).waitFor();
  await ui.settings.getByRole("radio", { name: "CodeBuddy credits 0.25" }).click();
  const chart = ui.settings.getByRole("slider", { name: "CodeBuddy credits by day" });
  expect(await chart.getAttribute("aria-valuetext")).toMatch(/: 0.25, CodeBuddy 0.25$/);
});

test("typing starts the harness, but not before the project is trusted, and makes no session", async ({ begin }) => {
  const { lab, ui } = await begin("claude");
  const { project } = lab.facts;
  const file = join(project, "starts");
  const starts = () => (existsSync(file) ? readFileSync(file, "utf8") : "");
  const hooks = { SessionStart: [{ hooks: [{ type: "command", command: "printf x >> starts" }] }] };
  mkdirSync(join(project, ".claude"));
  writeFileSync(join(project, ".claude/settings.json"), JSON.stringify({ hooks }));
  const refused = new Promise((resolve) =>
    ui.page.on("websocket", (socket) =>
      socket.on("framereceived", ({ payload }) => payload.includes('"code":"untrusted"') && resolve(payload)),
    ),
  );
  await ui.page.reload();
  await ui.openProject(project);
  const pane = ui.pane();

  await pane.prompt.fill("Hel");
  await refused;
  await countOf(ui.page.getByRole("alert").or(ui.dialog)).toBe(0);
  expect(starts()).toBe("");

  await pane.prompt.fill("");
  await lab.reins("project", "trust");
  await pane.prompt.fill("Hello");
  await expect.poll(starts).toBe("x");
  expect(JSON.parse(await lab.reins("session", "list", "--json"))).toEqual([]);
  await pane.prompt.press("Enter");
  await pane.turnIs("completed");
  expect(starts()).toBe("x");

  const [{ id }] = JSON.parse(await lab.reins("session", "list", "--json"));
  await savedView(ui.page).toContain(String.raw`\"session\":\"${id}`);
  await lab.kill();
  await lab.serve();
  await ui.page.goto(lab.url);
  await pane.prompt.fill("Again");
  await expect.poll(starts).toBe("xx");
  await pane.send("Again");
  await countOf(pane.messages).toBe(2);
  expect(starts()).toBe("xx");
});
