// What only the real window has: the user's editor, and a terminal over Tauri's channels in WebKit.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { test } from "./support/fixture";
import { marked } from "./support/window";

const ENTER = "\uE007";
const CONTROL_C = "\uE009c";
const INPUT = '//textarea[@aria-label="Terminal input"]';
const LINE = `${marked("terminal")}//*[contains(@class, "xterm-rows")]/div`;

test("a file opens in the editor, and Ctrl-C ends a flood in the terminal", async ({ lab, launch }) => {
  const { root, project, env } = lab.facts;
  const [editor, opened, name] = [join(root, "editor"), join(root, "opened"), "$(touch ran); a.sh"];
  writeFileSync(editor, `#!/bin/sh\nprintf '%s\\n' "$@" > ${opened}\n`, { mode: 0o755 });
  mkdirSync(env.REINS_HOME ?? "", { recursive: true, mode: 0o700 });
  writeFileSync(join(env.REINS_HOME ?? "", "settings.toml"), `editor = "${editor} -l{line} {file}"\n`);
  writeFileSync(join(project, name), "touch ran\n", { mode: 0o755 });
  const { app, window } = await launch();
  await window.openProject(project);

  await window.press("Show or hide the right panel");
  await window.press("Browse files");
  await app.page.click('//*[@role="treeitem"][contains(., "a.sh")]');
  await window.press("Open in editor");
  await expect.poll(() => existsSync(opened) && readFileSync(opened, "utf8")).toBe(`-l1\n${join(project, name)}\n`);
  expect(existsSync(join(project, "ran"))).toBe(false);

  await window.press("Show or hide the terminal");
  await app.page.type(INPUT, `yes flood${ENTER}`);
  await window.texts(LINE).toContain("flood");
  await app.page.type(INPUT, CONTROL_C);
  await window.shows(LINE, "^C");
  await app.page.type(INPUT, `echo status=$?${ENTER}`);
  await window.texts(LINE).toContain("status=130");
});
