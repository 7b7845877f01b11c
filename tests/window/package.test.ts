// The real app, laid out and started as a portable AppImage is. No AppImage can be built without the network.

import { execFile } from "node:child_process";
import { copyFileSync, existsSync, linkSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect } from "vitest";
import { binary } from "../journeys/support/programs";
import { test } from "./support/fixture";
import { isAlive, treeOf } from "./support/processes";
import { marked } from "./support/window";

const ENTER = "\uE007";
const LINK = "https://example.invalid/page";

/** Fills `mount`, and gives the variables that the image's runtime and launcher would set. */
function mountImage(mount: string, image: string, path = "") {
  mkdirSync(join(mount, "usr/bin"), { recursive: true });
  for (const name of ["reins", "reins-desktop"]) {
    try {
      linkSync(binary(name), join(mount, "usr/bin", name));
    } catch {
      copyFileSync(binary(name), join(mount, "usr/bin", name));
    }
  }
  for (const file of [image, join(mount, "AppRun")]) writeFileSync(file, "");
  return {
    APPDIR: mount,
    APPIMAGE: image,
    ARGV0: image,
    GTK_THEME: "Adwaita:light",
    GTK_PATH: `${mount}//usr/lib/gtk-3.0`,
    LD_LIBRARY_PATH: `${mount}/usr/lib/:/opt/mine`,
    PATH: `${mount}/usr/bin/:${path}`,
    PYTHONHOME: `${mount}/usr/`,
    XDG_DATA_DIRS: `${mount}/usr/share/:/usr/share:`,
  };
}

test("a portable AppImage opens once, keeps to its folder, and passes on none of its paths", async ({
  lab,
  launch,
}) => {
  const { root, project, badHarness } = lab.facts;
  const { REINS_HOME: _, ...user } = lab.facts.env;
  const [stick, mount] = [join(root, "stick"), join(root, ".mount_Reins")];
  const [home, program] = [join(stick, "data"), join(mount, "usr/bin/reins-desktop")];
  mkdirSync(home, { recursive: true });
  writeFileSync(join(stick, "portable"), "");
  const env = { ...user, ...mountImage(mount, join(stick, "Reins.AppImage"), user.PATH) };

  // Each kind of child writes down what it was given.
  const record = (child: string) => `env > ${root}/${child}.$$ && mv ${root}/${child}.$$ ${root}/${child}.env`;
  const stub = (name: string, then: string) =>
    writeFileSync(join(root, "bin", name), `#!/bin/sh\n${record(name)}\n${then}\n`, { mode: 0o755 });
  stub("harness", `exec ${badHarness.join(" ")}`);
  stub("git", 'exec /usr/bin/git "$@"');
  stub("xdg-open", `echo "$1" > ${root}/opened`);
  const profile = `${user.HOME}/.profile`;
  writeFileSync(profile, `[ -n "$REINS_SHELL_PROBE" ] && ${record("login")}\n${readFileSync(profile, "utf8")}`);
  const run = promisify(execFile);
  await run(binary("reins"), ["harness", "add", "echo", "--", "harness"], { env: { ...user, REINS_HOME: home } });
  await run("/usr/bin/git", ["init"], { cwd: project, env: user });
  const userFiles = () => readdirSync(`${user.HOME}`, { recursive: true }).filter((path) => /reins/i.test(`${path}`));

  const { app, window, screen } = await launch(env, program);
  // It ends only once the first has answered; there is no session bus here.
  await run(program, { env: { ...env, DISPLAY: screen.display, NO_AT_BRIDGE: "1" } });

  await window.openProject(project);
  await window.pane(0).choose("Harness", "echo");
  await window.pane(0).send(LINK);
  await window.pane(0).turnsAre("completed");
  await app.page.click(`${marked("item-message")}//a`);
  await expect.poll(() => existsSync(`${root}/opened`) && readFileSync(`${root}/opened`, "utf8")).toBe(`${LINK}\n`);
  await window.press("Show or hide the right panel");
  await app.page.click('//button[text()="Review changes"]');
  await window.press("Show or hide the terminal");
  await app.page.type('//textarea[@aria-label="Terminal input"]', record("terminal") + ENTER);

  for (const child of ["login", "harness", "git", "xdg-open", "terminal"]) {
    const file = `${root}/${child}.env`;
    await expect.poll(() => existsSync(file), { message: child }).toBe(true);
    const lines = readFileSync(file, "utf8").split("\n");
    const added = /^(APPIMAGE|ARGV0|GTK_THEME|XDG_DATA_DIRS|JSC_|MALLOC_|WEBKIT_DISABLE)|\.mount_/;
    expect({ child, added: lines.filter((line) => added.test(line)) }).toEqual({ child, added: [] });
    expect(lines).toContain("LD_LIBRARY_PATH=/opt/mine");
  }

  const { stdout } = await run(join(home, "bin/reins"), ["--json", "session", "list"], { env: user });
  expect(JSON.parse(stdout)).toHaveLength(1);

  const started = treeOf(app.pid);
  // The app may be gone before the click is confirmed.
  await window.press("Close window").catch(() => {});
  await expect.poll(() => started.filter(isAlive)).toEqual([]);
  expect(existsSync(join(home, "window/.window-state.json"))).toBe(true);
  expect(userFiles()).toEqual([]);
});
