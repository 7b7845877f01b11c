// The window's own waits, on the real clock. WebKit reserves more address space than the cap on memory allows.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished } from "vitest";
import { binary } from "../journeys/support/programs";
import { standIn } from "../journeys/support/site";
import { Screen } from "../window/support/desktop";
import { holding } from "./support/holding";
import { type Rig, test } from "./support/rig";
import { takes } from "./support/stalls";

async function start(rig: Rig, ...args: string[]) {
  const screen = await Screen.open();
  const noBus = { DBUS_SESSION_BUS_ADDRESS: "disabled:", DBUS_SYSTEM_BUS_ADDRESS: "disabled:", NO_AT_BRIDGE: "1" };
  const env = { ...rig.lab.facts.env, ...noBus, DISPLAY: screen.display };
  const app = spawn("prlimit", ["--cpu=60", binary("reins-desktop"), ...args], {
    env,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const ended = once(app, "exit");
  onTestFinished(async () => {
    app.kill("SIGKILL");
    await ended;
    await screen.close();
  });
  return { app, env };
}

test("a second launch opens a window of its own after 30 s, if the first does not answer", async ({ rig }) => {
  mkdirSync(join(rig.home, "run/window"), { recursive: true });
  await holding(rig, "run/window/lock", "exclusive", async () => {
    const { env } = await start(rig);
    const find = ["search", "--sync", "--onlyvisible", "--name", "^Reins$"];
    await takes(30, () => promisify(execFile)("xdotool", find, { env, timeout: 60_000 }));
  });
});

test("a chat site's box is filled for 5 minutes", { timeout: 400_000 }, async ({ rig }) => {
  async function filledAt(seconds: number) {
    const site = await standIn(
      () => `<body><script>
        const box = document.createElement("textarea");
        setTimeout(() => document.body.append(box), ${seconds * 1000});
        setTimeout(() => report("box", box.value), ${(seconds + 5) * 1000});
      </script>`,
    );
    const { app } = await start(rig, "--side-window");
    app.stdin.write(`${JSON.stringify({ site: site.url, draft: "Walrus" })}\n`);
    return site.reports;
  }
  const reports = [await filledAt(285), await filledAt(305)];
  await expect.poll(() => reports, { timeout: 360_000, interval: 1000 }).toEqual([{ box: "Walrus" }, { box: "" }]);
});
