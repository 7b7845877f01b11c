import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { axeFaults } from "./support/audit";
import { test } from "./support/journey";
import { button, countOf, textOf } from "./support/workbench";

test("the first screen says what is installed, and an added agent can be used at once", async ({ begin }) => {
  const { lab, ui } = await begin();
  const { page } = ui;
  await button(page.getByRole("list", { name: "Harnesses" }), "Install Codex").waitFor();

  await ui.openSettings("Harnesses");
  await page.getByRole("textbox", { name: "Name" }).fill("echo");
  await page.getByRole("textbox", { name: "Command and arguments" }).fill(lab.facts.badHarness.join(" "));
  await button(page, "Add").click();
  await textOf(ui.settings.getByRole("listitem").first()).toMatch(/echo.*Unverified.*Responds/);
  await button(page, "Back to the workbench").click();

  await button(page, "Choose a project").click();
  const path = page.getByRole("textbox", { name: "Folder path" });
  await expect.poll(() => path.inputValue()).toBe(`${lab.facts.env.HOME}/`);
  await path.press("End");
  await page.keyboard.insertText(join(lab.facts.root, "nowhere"));
  expect(await path.inputValue()).toBe(join(lab.facts.root, "nowhere"));
  await path.press("Enter");
  await countOf(ui.dialog.getByRole("alert")).toBe(1);
  await path.fill(join(lab.facts.root, "my"));
  await button(ui.dialog, "my 项目").click();
  await button(ui.dialog, "Open").click();

  await ui.pane().send("hello");
  await textOf(ui.pane().messages).toBe("heard: hello");
  await textOf(page.getByRole("region", { name: "my 项目" }).getByTestId("session-row")).toContain("hello");
});

test("a project that names commands is trusted first, and declining keeps the draft", async ({ begin }) => {
  const { lab, ui } = await begin("bad");
  const servers = { mcpServers: { notes: { command: "notes-server", args: ["--quiet"] } } };
  writeFileSync(join(lab.facts.project, ".mcp.json"), JSON.stringify(servers));
  await ui.openProject(lab.facts.project);
  const pane = ui.pane();

  await pane.prompt.fill("my words");
  await button(pane.root, "Send").click();
  await textOf(ui.dialog).toMatch(/\.mcp\.json.*notes-server/);
  expect(await axeFaults(ui.page)).toEqual([]);
  await button(ui.dialog, "Cancel").click();
  expect(await pane.prompt.inputValue()).toBe("my words");

  await button(pane.root, "Send").click();
  await button(ui.dialog, "Trust and send").click();
  await textOf(pane.messages).toBe("heard: my words");
  expect(JSON.parse(await lab.reins("session", "list", "--json"))).toHaveLength(1);
});

test("an Enter counts before the harnesses are found, and the focus comes back to the composer", async ({ begin }) => {
  const { lab, ui } = await begin("bad");
  const { page } = ui;
  const { keyboard } = page;
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.routeWebSocket(/\/ws$/, (socket) => {
    const server = socket.connectToServer();
    socket.onMessage(async (message) => {
      if (String(message).includes('"harness_list"')) await released;
      server.send(message);
    });
  });
  await page.reload();
  await ui.openProject(lab.facts.project);
  await keyboard.type("hello\n");
  release();
  await textOf(ui.pane().messages).toBe("heard: hello");

  const composing = ui.pane().prompt.and(page.locator(":focus"));
  await keyboard.press("Control+Shift+F");
  await ui.dialog.getByRole("combobox").waitFor();
  await keyboard.press("F2");
  await ui.dialog.getByRole("textbox", { name: "Title" }).press("Escape");
  await composing.waitFor();

  await ui.sessions.first().focus();
  await keyboard.press("Control+B");
  await composing.waitFor();
});
