// The installed .deb, as an ordinary user of a clean Debian root. check-deb.sh makes the root and runs this, with
// stand-ins for the programs that enter it. The model, the screen and the driver stay outside.

import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readFileSync, realpathSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { test as base, expect, onTestFinished } from "vitest";
import { binary, Lab, script } from "../journeys/support/programs";
import { App, Screen } from "../window/support/desktop";
import { saveScreenshot } from "../window/support/fixture";
import { cue } from "../window/support/model";
import { marked, Window } from "../window/support/window";

const ROOT = process.env.DEBIAN_ROOT;
if (!ROOT) throw new Error("Run this through tests/package/check-deb.sh");
const USER_ID = 1000;

const inRoot = (path: string) => join(ROOT, path);

/** Shows a folder of this machine at the same path inside the root. */
function share(folder: string, mode: "ro" | "rw") {
  mkdirSync(inRoot(folder), { recursive: true });
  for (let parent = dirname(folder); parent !== "/"; parent = dirname(parent)) {
    execFileSync("chmod", ["o+x", inRoot(parent)]);
  }
  execFileSync("mount", ["--bind", "-o", mode, folder, inRoot(folder)]);
}

const test = base.extend<{ lab: Lab }>({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern.
  async lab({}, use) {
    const lab = await Lab.open(["reins", "codex"]);
    const { root, env } = lab.facts;
    // Codex starts through Node, which the package does not need and the root lacks.
    const [link, node] = [join(root, "bin/node"), realpathSync(join(root, "bin/node"))];
    rmSync(link);
    copyFileSync(node, link);
    execFileSync("chown", ["-R", `${USER_ID}:${USER_ID}`, root]);
    share(root, "rw");
    const harnesses = /^[^:]*\/harnesses(?=\/)/.exec(env.PATH ?? "")?.[0];
    if (harnesses && !existsSync(inRoot(harnesses))) share(harnesses, "ro");
    await use(lab);
    execFileSync("umount", ["--lazy", inRoot(root)]);
    await lab.close();
  },
});

test("the package holds what a desktop and the shells look for", () => {
  const entry = readFileSync(inRoot("usr/share/applications/Reins.desktop"), "utf8");
  expect(entry).toMatch(/^Exec=reins-desktop$/m);
  expect(entry).toMatch(/^Icon=reins-desktop$/m);
  const files = [
    "icons/hicolor/128x128/apps/reins-desktop.png",
    "icons/hicolor/scalable/apps/reins-desktop.svg",
    "bash-completion/completions/reins",
    "zsh/vendor-completions/_reins",
    "fish/vendor_completions.d/reins.fish",
    ...["copyright", "LICENSE-MIT", "LICENSE-APACHE", "THIRD-PARTY-NOTICES"].map((name) => `doc/reins/${name}`),
  ];
  for (const file of files) {
    const { size, mode, uid } = statSync(inRoot(`usr/share/${file}`));
    expect({ file, isEmpty: size === 0, mode: mode & 0o777, uid }).toEqual({
      file,
      isEmpty: false,
      mode: 0o644,
      uid: 0,
    });
  }
  expect(["git", "node", "cc"].filter((name) => existsSync(inRoot(`usr/bin/${name}`)))).toEqual([]);
});

// Codex's sandbox needs a user namespace, which Linux refuses inside a chroot.
test.for([
  ["reins", "ask"],
  ["codex", "full"],
] as const)("%s runs a turn with a tool call, which is then undone", async ([harness, access], { lab }) => {
  const prompt = script({ shell: "(id -un; command -v reins) > proof.txt" }, { text: "Done" });
  expect(await lab.reins("run", "--harness", harness, "--access", access, "--approve", "yes", prompt)).toBe("Done\n");
  const proof = join(lab.facts.project, "proof.txt");
  expect(readFileSync(proof, "utf8")).toBe("user\n/usr/bin/reins\n");

  const [{ id }] = JSON.parse(await lab.reins("--json", "session", "list"));
  await lab.reins("undo", id);
  expect(existsSync(proof)).toBe(false);
});

test("reins serves the interface, and has its skins", async ({ lab }) => {
  // A debug build reads them from the checkout.
  if (process.env.DEBUG_BUILD) share(join(import.meta.dirname, "../.."), "ro");
  await lab.serve();
  const page = await (await fetch(lab.url)).text();
  const code = await fetch(new URL(/<script[^>]* src="([^"]+)"/.exec(page)?.[1] ?? "/missing", lab.url));
  expect([code.status, code.headers.get("content-type")]).toEqual([200, expect.stringContaining("javascript")]);
  expect(JSON.parse(await lab.reins("--json", "skin", "list"))).not.toEqual([]);
});

test("the window opens, and runs a turn that asks for approval", async ({ lab }) => {
  const screen = await Screen.open();
  onTestFinished(screen.close);
  // The driver runs as root, and would leave dconf a file that the user cannot write.
  const app = await App.launch(binary("reins-desktop"), screen, { ...lab.facts.env, GSETTINGS_BACKEND: "memory" });
  try {
    const window = new Window(app.page);
    await cue(lab, "Who am I?", { shell: "id -un > proof.txt" }, { text: "It is in proof.txt." });
    await window.openProject(lab.facts.project);
    await window.pane(0).choose("Harness", "Reins");
    await window.pane(0).send("Who am I?");
    await window.press("Allow once");
    await window.pane(0).turnsAre("completed");
    await window.shows(marked("item-message"), "It is in proof.txt.");
    expect(readFileSync(join(lab.facts.project, "proof.txt"), "utf8")).toBe("user\n");
  } finally {
    await saveScreenshot(app, "tests/results/deb.png").catch(() => {});
    await app.close();
  }
});
