import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { test } from "./support/journey";
import { script } from "./support/programs";
import { button, countOf, textOf } from "./support/workbench";

const PICTURE = join(import.meta.dirname, "../../icons/32x32.png");

test("Enter sends, but not with Shift or from an input method; a busy harness says why it cannot", async ({
  begin,
}) => {
  const { lab, ui } = await begin("bad");
  await ui.openProject(lab.facts.project);
  const pane = ui.pane();
  await button(pane.root, /^Harness: /).waitFor();

  await pane.prompt.fill("你好");
  await pane.prompt.dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await pane.prompt.dispatchEvent("keydown", { key: "Enter", keyCode: 229 });
  await pane.prompt.press("Shift+Enter");
  await pane.prompt.pressSequentially("daemon");
  await pane.prompt.press("Enter");
  await textOf(pane.messages).toContain("started");
  await textOf(pane.root.getByTestId("item-prompt")).toBe("你好\ndaemon");

  await pane.prompt.fill("next");
  await pane.prompt.press("Enter");
  await textOf(pane.root.getByRole("status")).toContain("takes no words during a turn");
  await button(pane.root, "Stop").click();
  await pane.turnIs("cancelled");
  await pane.prompt.press("Enter");
  await textOf(pane.messages.last()).toBe("heard: next");
});

test("a model, a command and an image are chosen, and a running turn is steered", async ({ begin }) => {
  const { lab, ui } = await begin("claude");
  const { page } = ui;
  await ui.openProject(lab.facts.project);
  const pane = ui.pane();

  await pane.prompt.fill("/compa");
  await page.getByRole("option", { name: /^\/compact/ }).waitFor();
  await pane.prompt.press("Tab");
  expect(await pane.prompt.inputValue()).toBe("/compact ");

  await button(pane.root, /^Model: /).click();
  await page.getByRole("combobox").fill("my-own-model");
  await page.keyboard.press("Enter");
  await pane.choose("Access", "Allow edits");

  await pane.root.locator("input[type=file]").setInputFiles([
    { name: "notes.png", mimeType: "image/png", buffer: Buffer.from("not a picture") },
    { name: "logo.png", mimeType: "image/png", buffer: readFileSync(PICTURE) },
  ]);
  await textOf(pane.root.getByRole("alert")).toContain("notes.png was not attached");
  await button(pane.root, "Remove logo.png").waitFor();

  await pane.send(script({ shell: "touch first.txt && node -v" }, { text: "unsteered" }));
  await countOf(pane.root.getByTestId("item-prompt").locator("img")).toBe(1);
  await countOf(button(pane.root, /^(Model: my-own-model|Access: Allow edits)$/)).toBe(2);
  await pane.request.waitFor();
  await pane.prompt.fill("and be brief");
  await button(pane.root, "Steer").click();
  await expect.poll(() => pane.prompt.inputValue()).toBe("");
  await button(pane.request, "Allow once").click();
  await textOf(pane.root.getByTestId("item-prompt").last()).toBe("Added during the turnand be brief");
  await pane.turnIs("completed");
});
