import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { test } from "./support/journey";
import { script } from "./support/programs";
import { button, countOf, textOf } from "./support/workbench";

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
