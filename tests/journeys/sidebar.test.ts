import { mkdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { test } from "./support/journey";
import { button, countOf } from "./support/workbench";

type Call = [command: string, args: object];

/** Runs in the page, as a second client of the same server. */
async function callKernel(calls: Call[]) {
  const socket = new WebSocket(`ws://${location.host}/ws`, ["reins", sessionStorage.getItem("reins.token") ?? ""]);
  await new Promise((resolve) => socket.addEventListener("open", resolve));
  for (const [id, [command, args]] of calls.entries()) {
    socket.send(JSON.stringify({ id, command, args }));
    const { data } = await new Promise<MessageEvent>((resolve) => socket.addEventListener("message", resolve));
    if ("error" in JSON.parse(data)) throw new Error(data);
  }
  socket.close();
}

test("with hundreds of projects, only those in view are read, and a burst of changes reads little", async ({
  begin,
}) => {
  const { lab, ui } = await begin();
  const { page } = ui;
  const paths = Array.from({ length: 300 }, (_, index) => join(realpathSync(lab.facts.root), `project-${index}`));
  for (const path of paths) mkdirSync(path);
  const add = (paths: string[]) => paths.map((path): Call => ["project_add", { path }]);
  const sidebar = { shown: true, width: 264, expanded: Object.fromEntries(paths.map((path) => [path, true])) };
  await button(page, "Open a project").waitFor();
  await page.evaluate(callKernel, [
    ...add(paths.slice(0, 200)),
    ["view_state_set", { key: "sidebar", value: JSON.stringify(sidebar) }] satisfies Call,
  ]);

  const calls: { command: string; args: { cwd?: string } }[] = [];
  page.once("websocket", (socket) => socket.on("framesent", ({ payload }) => calls.push(JSON.parse(String(payload)))));
  await page.reload();
  await button(page, "More projects (175)").waitFor();
  await page.getByText("No sessions yet").nth(5).waitFor();
  const read = new Set(calls.filter(({ command }) => command === "session_list").map(({ args }) => args.cwd));
  expect(read.size).toBeLessThan(18);

  calls.length = 0;
  const began = Date.now();
  await page.evaluate(callKernel, add(paths.slice(200)));
  await button(page, "More projects (275)").waitFor();
  const reloads = calls.filter(({ command }) => command === "project_list").length;
  expect(reloads).toBeLessThanOrEqual(2 + (Date.now() - began) / 500);

  await button(page, "More projects (275)").click();
  await countOf(page.getByRole("navigation").getByRole("region")).toBe(75);
});

test("projects of one name show their parent folders, and a session’s card goes when the settings open", async ({
  begin,
}) => {
  const { lab, ui } = await begin("bad");
  const { page } = ui;
  for (const parent of ["work", "play"]) {
    const project = join(lab.facts.root, parent, "site");
    mkdirSync(project, { recursive: true });
    await lab.reins("run", "--harness", "bad", "--cwd", project, "Count the apples");
  }
  await button(page, /^site ?work$/).waitFor();
  await button(page, /^site ?play$/).waitFor();

  await ui.sessions.first().hover();
  const card = page.getByRole("tooltip").filter({ hasText: "Count the apples" });
  await card.waitFor();
  await page.keyboard.press("ControlOrMeta+,");
  await card.waitFor({ state: "detached" });
});
