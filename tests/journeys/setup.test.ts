import { copyFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { axeFaults } from "./support/audit";
import { test } from "./support/journey";
import { type Lab, script } from "./support/programs";
import { button, countOf, textOf, type Workbench } from "./support/workbench";

const fileText = (path: string) => expect.poll(() => readFileSync(path, "utf8"));
const screenOf = (ui: Workbench) => textOf(ui.dialog.locator(".xterm-rows"));
const rowOf = (ui: Workbench, id: string) => ui.settings.locator(`li:has([data-setting="harness.${id}"])`);

/** Puts a shell script first on the lab's `PATH`. */
function standIn(lab: Lab, name: string, source: string) {
  writeFileSync(join(lab.facts.root, "bin", name), `#!/bin/sh\n${source}\n`, { mode: 0o755 });
}

test("with no harness and no project, one is installed and updated by its vendor's command", async ({ begin }) => {
  const { lab, ui } = await begin();
  const { page } = ui;
  const codex = join(lab.facts.root, "bin/codex");
  const install = `printf '#!/bin/sh\\necho %s\\n' "$version" > ${codex}; chmod +x ${codex}`;
  standIn(lab, "npm", `echo "npm $*, which version?"; read version; ${install}`);

  await button(page, "Install Codex").click();
  await textOf(ui.dialog).toContain("npm install -g @openai/codex");
  await button(ui.dialog, "Cancel").click();
  expect(existsSync(codex)).toBe(false);

  async function run(asked: string, version: string) {
    await button(ui.dialog, "Run").click();
    await screenOf(ui).toContain(asked);
    // Neither of these is a wish to stop it.
    await page.mouse.click(5, 5);
    await ui.dialog.getByTestId("terminal").click();
    await page.keyboard.press("Escape");
    await page.keyboard.press("Control+U");
    await page.keyboard.type(`${version}\n`);
    await textOf(ui.dialog.getByRole("status")).toBe("Exited");
    expect(await axeFaults(page)).toEqual([]);
    await page.keyboard.press("Enter");
    await ui.dialog.waitFor({ state: "detached" });
  }
  await button(page, "Install Codex").click();
  await run("npm install -g @openai/codex, which", "1.0.0");
  await button(ui.pane().root, "Harness: Codex").waitFor();

  await button(page, "Codex: Found").click();
  const row = rowOf(ui, "codex");
  await textOf(row).toMatch(/1\.0\.0Not working.*ended unexpectedly/s);
  await button(row, "Update…").click();
  await run("@openai/codex@latest", "2.10.0");
  await textOf(row).toContain("2.10.0");
});

test("a harness that cannot ask says so, and full access is neither assumed nor passed on", async ({ begin }) => {
  const { lab, ui } = await begin("cursor", "kiro");
  const pane = ui.pane();
  const note = pane.root.getByRole("note");
  await ui.openProject(lab.facts.project);
  await pane.choose("Harness", "Kiro");
  await pane.choose("Access", "Full access");
  await pane.choose("Harness", "Cursor");
  await button(pane.root, "Access: Ask first").waitFor();
  await textOf(note).toContain("Cursor runs some commands or edits without asking");
  await pane.prompt.fill("hello");
  expect(await button(pane.root, "Send").isDisabled()).toBe(true);
  expect(await axeFaults(ui.page)).toEqual([]);

  await button(note, "Use full access").click();
  await pane.choose("Harness", "Kiro");
  await button(pane.root, "Access: Ask first").waitFor();
  await pane.choose("Harness", "Cursor");
  await button(note, "Use full access").click();
  await pane.send("hello");
  await textOf(pane.messages).toBe("ok");

  await ui.page.keyboard.press("ControlOrMeta+Alt+b");
  const panel = ui.page.getByRole("region", { name: "Right panel" });
  await button(panel, /^Browse files/).waitFor();
  await countOf(button(panel, /^Continue in/)).toBe(0);
});

test("a row tells the login state, and keeps arguments and variables but no secret", async ({ begin }) => {
  const { lab, ui } = await begin("kiro");
  const marker = join(`${lab.facts.env.HOME}`, "signed-out");
  writeFileSync(marker, "");
  await ui.openSettings("Harnesses");
  const row = rowOf(ui, "kiro");
  await textOf(row).toMatch(/Kiro3\.0\.0.*Signed out/);
  await row.getByRole("button", { expanded: false }).press("Enter");
  await textOf(row).toMatch(/not logged in.*Only against a fake/s);
  rmSync(marker);
  await button(row, "Check again").click();
  await textOf(row).toMatch(/Signed in.*It answered the handshake/s);

  const variables = row.getByRole("textbox", { name: "Environment of Kiro" });
  await variables.fill("DB_PASSWORD=swordfish");
  await variables.press("Enter");
  await textOf(row.getByRole("alert")).toContain("must not hold a secret");
  await variables.fill('COLOUR="sea green" DB_PASSWORD=$MINE');
  await variables.press("Enter");
  await fileText(lab.settingsFile).toContain('env = ["COLOUR=sea green", "DB_PASSWORD=$MINE"]');
  await row.getByRole("textbox", { name: "Extra arguments for Kiro" }).fill("--agent mine");
  await ui.page.keyboard.press("Enter");
  await fileText(lab.settingsFile).toContain('args = ["--agent", "mine"]');
});

test("a turn that meets a limit is retried with another account, which hears the conversation", async ({ begin }) => {
  const { lab, ui } = await begin("codex");
  const { page } = ui;
  const { env } = lab.facts;
  const pane = ui.pane();
  await ui.openProject(lab.facts.project);
  await pane.send("The word is apricot");
  await pane.turnIs("completed");
  await pane.send(script({ status: 429, text: "Rate limit reached" }));
  await button(pane.root, "Add another account…").click();

  const row = rowOf(ui, "codex");
  await row.getByRole("textbox", { name: "New account’s name" }).fill("no/slash");
  await page.keyboard.press("Enter");
  await textOf(row.getByRole("alert")).toContain("cannot be an account's name");
  // Ahead of the account, so that Codex never starts there with its vendor's address.
  const folder = join(`${env.REINS_HOME}`, "accounts/codex/work");
  mkdirSync(folder, { recursive: true });
  copyFileSync(join(`${env.HOME}`, ".codex/config.toml"), join(folder, "config.toml"));
  writeFileSync(join(folder, "AGENTS.md"), "the-motto-of-work");
  await row.getByRole("textbox", { name: "New account’s name" }).fill("Work");
  await page.keyboard.press("Enter");
  await textOf(row.getByRole("listitem").last()).toMatch(/^work.*No login needed/);
  await button(row, "Sign in to Codex (work)").click();
  await textOf(ui.dialog).toContain(`CODEX_HOME=${folder} codex login`);
  await button(ui.dialog, "Cancel").click();
  await button(row, "Start new sessions with work").click();
  await fileText(lab.settingsFile).toContain('account = "work"');
  expect(await axeFaults(page)).toEqual([]);
  await button(page, "Back to the workbench").click();

  await button(pane.root, "Retry with “work”").click();
  await textOf(pane.root.getByTestId("item-notice").last()).toContain("passed to the account “work”");
  await button(pane.root, "Account: work").waitFor();
  await button(pane.root, "Retry with the default account").waitFor();
  const requests: unknown[] = await (await fetch(`${env.MODEL_URL}/requests`)).json();
  expect(JSON.stringify(requests.at(-1))).toMatch(/the-motto-of-work.*apricot/s);

  await pane.choose("Account", "Default account");
  await page.keyboard.press("ControlOrMeta+n");
  await button(pane.root, "Account: work").waitFor();
});
