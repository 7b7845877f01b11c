// A walk through every screen. A new screen gets a stop here, and is then checked for access.

import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Locator } from "playwright-core";
import { type Lab, script } from "./programs";
import { button, countOf, type Workbench } from "./workbench";

const SECTIONS = [
  "Appearance",
  "Skins",
  "General",
  "Shortcuts",
  "Defaults",
  "Harnesses",
  "Providers",
  "Collaboration",
  "Usage",
  "Skills",
  "Memory",
  "Storage",
  "Proxy",
  "Diagnostics",
];

const REPLY = [
  "## Notes",
  "A **bold** word, `code`, a [link](https://example.com) and $x^2$.",
  "| name | size |\n| --- | --- |\n| notes | 1 |",
  "- [x] done\n- [ ] not yet",
  '```ts\n// A comment\nconst greeting: string = greet("hello", 1);\n```',
].join("\n\n");

/** Needs a lab with Codex. `look` is called at each screen. */
export async function tour(lab: Lab, ui: Workbench, look: (screen: string) => Promise<void>) {
  const { page } = ui;
  const { keyboard } = page;
  const pane = ui.pane();
  const shortcut = (keys: string) => keyboard.press(`ControlOrMeta+${keys}`);
  async function at(screen: string, sign: Locator) {
    await sign.first().waitFor();
    await look(screen);
  }
  async function passing(screen: string, sign: Locator) {
    await at(screen, sign);
    await keyboard.press("Escape");
    await sign.first().waitFor({ state: "hidden" });
  }

  writeFileSync(join(lab.facts.project, "main.ts"), '// The start\nexport const name = "reins";\n');
  await at("first run", page.getByRole("list", { name: "Harnesses" }));
  await shortcut("o");
  await passing("project dialog", page.getByRole("textbox", { name: "Folder path" }));
  await ui.openProject(lab.facts.project);
  await button(pane.root, /^Access: /).click();
  await passing("access menu", page.getByRole("menu"));
  await button(pane.root, /^Model: /).click();
  await passing("model list", page.getByRole("listbox", { name: "Model" }));

  await pane.send(
    script({ think: "A file first", write: { path: "notes.md", content: "# Notes\n" } }, { text: REPLY }),
  );
  await at("approval", pane.request);
  await shortcut("Shift+a");
  await passing("attention", ui.dialog);
  await button(pane.request, /Allow once/).click();
  await pane.turnIs("completed");
  await at("reply", pane.messages.locator("pre"));
  await pane.prompt.pressSequentially("@mai");
  await passing("file list", page.getByRole("option", { name: /main\.ts/ }));

  await pane.send(script({ text: "Working", hold: true }));
  await pane.prompt.fill("And then the tests");
  await keyboard.press("Enter");
  await page.getByTestId("queued").waitFor();
  await at("queue", pane.messages.getByText("Working"));
  await shortcut(".");
  await pane.turnIs("cancelled");
  await look("paused queue");

  await shortcut("f");
  await keyboard.type("notes");
  await passing("find", pane.root.getByRole("search"));
  await shortcut("k");
  await passing("palette", ui.dialog.getByRole("option"));
  await shortcut("Shift+f");
  await ui.dialog.getByRole("combobox").fill("notes");
  await passing("search", ui.dialog.getByRole("option"));
  await keyboard.press("F2");
  await passing("rename", ui.dialog);
  await ui.sessions.first().click({ button: "right" });
  await passing("session menu", page.getByRole("menu"));

  await shortcut("Alt+b");
  const browse = button(page.getByRole("region", { name: "Right panel" }), /^Browse files/);
  await at("right panel", browse);
  await browse.click();
  await at("file tree", page.getByRole("treeitem"));
  await shortcut("p");
  await ui.dialog.getByRole("combobox").fill("main");
  await at("go to file", ui.dialog.getByRole("option", { name: /main\.ts/ }));
  await keyboard.press("Enter");
  await at("viewer", page.getByRole("tabpanel").getByText("// The start"));
  await shortcut("j");
  await at("terminal", page.getByTestId("terminal").locator(".xterm"));
  await button(page, "Hide the terminal").click();
  await shortcut("Alt+b");

  await shortcut("\\");
  await shortcut("Shift+\\");
  await countOf(page.getByTestId("pane")).toBe(3);
  await look("three panes");

  for (const section of SECTIONS) {
    await ui.openSettings(section);
    await look(`settings ${section}`);
  }
  await ui.openSettings("Harnesses");
  await button(ui.settings, /^Codex/).click();
  await at("harness details", ui.settings.getByText("It answered the handshake"));
  await button(ui.settings, "Update…").click();
  await passing("vendor's command", ui.dialog);
  await page.getByRole("combobox", { name: "Search settings" }).fill("proxy");
  await passing("settings search", page.getByRole("option"));
  appendFileSync(lab.settingsFile, "colour = 1\ntheme = 1\n");
  await at("settings mistake", page.getByRole("alert"));
}
