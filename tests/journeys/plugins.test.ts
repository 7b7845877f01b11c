import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { axeFaults } from "./support/audit";
import { test } from "./support/journey";
import { button, countOf, textOf } from "./support/workbench";

const MANIFEST = `api = 1
name = "greet"
version = "1.0.0"
[[command]]
name = "say"
description = "Say hello"
usage = "[name]"
[permissions]
read = ["project"]
`;

/** A module that replies with `text`. Each length here must be under 64, and so fit one byte. */
function replying(text: string): Uint8Array {
  const sized = (bytes: number[]) => [bytes.length, ...bytes];
  const name = (words: string) => sized([...Buffer.from(words)]);
  const reply = JSON.stringify({ text });
  const sections = {
    types: [1, ...sized([2, 0x60, 2, 0x7f, 0x7f, 0, 0x60, 1, 0x7f, 0])],
    imports: [2, ...sized([1, ...name("reins"), ...name("reply"), 0, 0])],
    functions: [3, ...sized([1, 1])],
    memories: [5, ...sized([1, 0, 1])],
    exports: [7, ...sized([2, ...name("memory"), 2, 0, ...name("handle"), 0, 1])],
    code: [10, ...sized([1, ...sized([0, 0x41, 0, 0x41, reply.length, 0x10, 0, 0x0b])])],
    data: [11, ...sized([1, 0, 0x41, 0, 0x0b, ...name(reply)])],
  };
  return Uint8Array.from([...Buffer.from("\0asm"), 1, 0, 0, 0, ...Object.values(sections).flat()]);
}

test("a plugin is added, approved and run, and an update that wants more asks again", async ({ begin }) => {
  const { lab, ui } = await begin("reins");
  const { page, dialog } = ui;
  const source = join(lab.facts.root, "my 插件");
  mkdirSync(source);
  writeFileSync(join(source, "plugin.toml"), MANIFEST);
  writeFileSync(join(source, "plugin.wasm"), replying("Hello, <b>you</b>"));
  const automation = page.getByRole("main", { name: "Automation" });
  const row = automation.getByRole("listitem", { name: "greet" });
  const permissions = dialog.getByRole("list", { name: "Permissions" }).getByRole("listitem");
  await ui.openProject(lab.facts.project);
  await lab.reins("plugin", "add", source);
  await lab.reins("plugin", "approve", "greet");

  const { prompt, root } = ui.pane();
  await prompt.fill("/greet:s");
  await page.getByRole("option", { name: /greet:say/ }).click();
  await prompt.pressSequentially("Ada");
  await prompt.press("Enter");
  const result = root.getByRole("region", { name: "/greet:say" });
  await textOf(result).toContain("Hello, <b>you</b>");
  await expect.poll(() => prompt.inputValue()).toBe("");
  await button(result, "Add to the prompt").click();
  await expect.poll(() => prompt.inputValue()).toBe("Hello, <b>you</b>");

  await button(page, "Automation").click();
  await button(automation.getByRole("navigation"), "Plugins").click();
  await row.getByRole("switch", { name: "Use greet", checked: true }).waitFor();
  writeFileSync(join(source, "plugin.toml"), `${MANIFEST}hosts = ["api.example"]\n`);
  await automation.getByRole("textbox", { name: "The plugin’s folder" }).fill(source);
  await button(automation, "Add").click();
  await button(automation, "Update it").click();
  await textOf(permissions).toBe("Read the project’s files \nSend requests to api.example New");
  expect(await axeFaults(page)).toEqual([]);
  await button(dialog, "Approve and enable").click();
  await countOf(dialog).toBe(0);

  await row.getByRole("switch", { checked: true }).click();
  await row.getByRole("switch", { checked: false }).waitFor();
  await button(row, "Remove greet").click();
  await button(dialog, "Remove").click();
  await automation.getByText("None yet.").waitFor();
});
