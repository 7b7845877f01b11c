import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { axeFaults } from "./support/audit";
import { test } from "./support/journey";
import { script } from "./support/programs";
import { button, countOf, slowDoubleClick, textOf } from "./support/workbench";

test("requests are answered from the keyboard: refuse, allow for the session, and a question", async ({ begin }) => {
  const { lab, ui } = await begin("claude");
  const { keyboard } = ui.page;
  await ui.openProject(lab.facts.project);
  const pane = ui.pane();
  const tools = pane.root.getByTestId("item-tool");
  const shell = "touch made.txt && printf '\\033[31mall %s\\033[0m\\n' good";

  await pane.send(script({ shell }, { text: "understood" }));
  await textOf(pane.request).toContain("Claude Code wants to run a command");
  await pane.request.getByRole("textbox").fill("not yet");
  await keyboard.press("Enter");
  await pane.turnIs("completed");
  await textOf(tools).toContain("Refused");
  expect(existsSync(join(lab.facts.project, "made.txt"))).toBe(false);

  await pane.prompt.fill(script({ shell }, { shell }, { text: "twice" }));
  await pane.prompt.press("Enter");
  await pane.request.and(ui.page.locator(":focus")).waitFor();
  await keyboard.press("2");
  await textOf(pane.messages.last()).toBe("twice");
  await pane.turnIs("completed");
  await button(pane.root, "Ran 2 commands").click();
  await tools.last().getByRole("button").click();
  await textOf(pane.root.getByTestId("output")).toBe("all good");

  await pane.send(script({ ask: { question: "Which colour?", options: ["Red", "Blue"] } }, { text: "noted" }));
  await textOf(pane.request).toContain("Which colour?");
  await button(pane.request, /^Blue/).click();
  await textOf(pane.messages.last()).toBe("noted");
  await countOf(pane.request).toBe(0);
});

test("a double click answers one request and stops no turn; a reason outlasts a look elsewhere", async ({ begin }) => {
  const { lab, ui } = await begin("reins");
  await ui.openProject(lab.facts.project);
  const pane = ui.pane();
  await pane.send("hello");
  await pane.turnIs("completed");

  await pane.prompt.fill(script({ shell: "touch one" }, { shell: "touch two" }, { text: "understood" }));
  await slowDoubleClick(button(pane.root, "Send"), () => textOf(pane.request).toContain("touch one"));
  await slowDoubleClick(button(pane.request, "Allow once"), () => textOf(pane.request).toContain("touch two"));

  const reason = pane.request.getByRole("textbox");
  await reason.fill("not that one");
  await button(ui.page, "New session").click();
  await countOf(pane.request).toBe(0);
  await ui.sessions.first().click();
  expect(await reason.inputValue()).toBe("not that one");
  await reason.press("Enter");
  await pane.turnIs("completed");
  expect(["one", "two"].filter((name) => existsSync(join(lab.facts.project, name)))).toEqual(["one"]);
});

test("slash commands set up a plan, which asks questions, is approved and becomes a checklist", async ({ begin }) => {
  const { lab, ui } = await begin("claude");
  const { page } = ui;
  const { keyboard } = page;
  await ui.openProject(lab.facts.project);
  const pane = ui.pane();
  const sent = async () => (await fetch(`${lab.facts.env.MODEL_URL}/requests`)).text();
  const cardHasFocus = () => pane.request.and(page.locator(":focus")).waitFor();

  await keyboard.type("/model ");
  await page.getByRole("option", { name: /^Opus/ }).waitFor();
  await countOf(page.getByRole("option", { name: /^Default/ })).toBe(1);
  await keyboard.type("opus\n/effort low\n/plan\n");
  await button(pane.root, "Model: Opus").waitFor();
  await button(pane.root, "Effort: Low").waitFor();

  const options = ["Red", "Blue", "Green"].map((label) => ({ label, description: "A colour" }));
  const questions = [true, false].map((multiSelect) => ({
    question: multiSelect ? "Which ones?" : "Which first?",
    header: "Colours",
    multiSelect,
    options,
  }));
  await pane.prompt.fill(
    script(
      { tool: "AskUserQuestion", args: { questions } },
      { tool: "ToolSearch", args: { query: "select:ExitPlanMode,TaskCreate,TaskUpdate" } },
      { tool: "ExitPlanMode", args: {} },
      { tool: "TaskCreate", args: { subject: "Buy paint", description: "Two tins" } },
      { tool: "TaskUpdate", args: { taskId: "1", status: "completed" } },
      { text: "painted" },
    ),
  );
  await keyboard.press("Enter");
  await cardHasFocus();
  // Claude Code shows the plan that is in a file of its own naming.
  const [plan = ""] = /\/[\w/-]+\/\.claude\/plans\/[\w-]+\.md/.exec(await sent()) ?? [];
  mkdirSync(dirname(plan), { recursive: true });
  writeFileSync(plan, "# Paint it\n");
  await keyboard.type("13");
  expect(await axeFaults(page)).toEqual([]);
  await button(pane.request, "Next").press("Enter");
  await cardHasFocus();
  await keyboard.press("3");

  await textOf(pane.request).toMatch(/Claude Code has a plan\s*Paint it/);
  expect(await axeFaults(page)).toEqual([]);
  await button(pane.request, /Carry out this plan/).click();
  await pane.turnIs("completed");
  await textOf(pane.timeline).toMatch(/1\/1\s*Buy paint/);
  await expect.poll(() => button(pane.root, "Plan").getAttribute("aria-pressed")).toBe("false");
  expect(await sent()).toContain("Red, Green");
});
