import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { axeFaults } from "./support/audit";
import { test } from "./support/journey";
import { button, countOf, textOf } from "./support/workbench";

const SERVER = `
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const hello = { ...params, capabilities: { tools: {} }, serverInfo: { name: "notes", version: "1" } };
  const tools = [{ name: "find", description: process.env.ABOUT, inputSchema: {} }];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: method === "initialize" ? hello : { tools } }));
});`;

test("a server is added, tested and switched, and others are imported and pasted", async ({ begin }) => {
  const { lab, ui } = await begin();
  const { page, dialog, settings } = ui;
  const field = (name: string) => dialog.getByRole("textbox", { name, exact: true });
  const row = (name: string) => settings.getByRole("listitem", { name, exact: true });
  const script = join(lab.facts.project, "notes.cjs");
  writeFileSync(script, SERVER);
  const cursor = join(lab.facts.root, "home", ".cursor");
  mkdirSync(cursor);
  writeFileSync(join(cursor, "mcp.json"), '{"mcpServers": {"Notes": {"command": "other"}, "db": {"command": "db"}}}');
  await ui.openProject(lab.facts.project);
  await ui.openSettings("MCP servers");

  await button(settings, "Add a server").click();
  await field("Name").fill("Notes");
  await field("Command").fill(`node "${script}"`);
  await button(dialog, "Add a variable").click();
  await field("Name of variable 1").fill("ABOUT");
  await field("Value of variable 1").fill("Finds a <b>note</b>");
  await button(dialog, "Add and test").click();
  await textOf(row("notes").getByRole("list", { name: "Tools of notes" })).toBe("findFinds a <b>note</b>");
  await button(row("notes"), "All harnesses · All projects").click();
  await row("notes").getByRole("switch", { name: "my 项目" }).click();
  await button(row("notes"), "All harnesses · All projects but 1").waitFor();
  await countOf(dialog).toBe(0);
  expect(await axeFaults(page)).toEqual([]);

  await button(settings, "Import from harnesses").click();
  await textOf(dialog.getByRole("listitem", { name: "notes-2" })).toContain("Another server is called notes.");
  await button(dialog, "Import 1 server").click();
  await row("db").waitFor();
  await countOf(dialog).toBe(0);

  await button(settings, "Paste JSON").click();
  await field("JSON").fill('```json\n"wiki": {"command": "wiki", "env": {"API_KEY": "a1b2c3d4e5"},},\n```');
  await textOf(dialog).toContain("Export in your shell’s profile: WIKI_API_KEY.");
  await button(dialog, "Import 1 server").click();
  await textOf(row("wiki")).toContain("Not set: WIKI_API_KEY");
  expect(readFileSync(lab.settingsFile, "utf8")).not.toContain("a1b2c3d4e5");
});
