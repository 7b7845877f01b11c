import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect } from "vitest";
import { test } from "./support/journey";
import { script } from "./support/programs";
import { edit, plan, read, run, say, think, withPlayer } from "./support/scenes";
import { button, countOf, textOf } from "./support/workbench";

async function clipboardOf(page: Page) {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  return () => expect.poll(() => page.evaluate(() => navigator.clipboard.readText()));
}

test("HTML, script links, remote images and escapes in a reply do nothing and load nothing", async ({ begin }) => {
  const { lab, page, pane, play } = await withPlayer(await begin());
  // The server's own address is one that the content policy would let through.
  const bait = `${new URL(lab.url).origin}/bait`;
  const requests: string[] = [];
  page.context().on("request", (request) => requests.push(request.url()));
  page.on("dialog", (dialog) => requests.push(dialog.message()));
  const title = "document.title = 'taken'";
  const reply = [
    `<img src="${bait}" onerror="${title}"><script>${title}</script><link rel="stylesheet" href="${bait}">`,
    `![remote](${bait}.png) [script](javascript:document.title='taken') [page](data:text/html,hi)`,
    `$\\href{${bait}}{x}$ $\\includegraphics{${bait}}$ $\\text{<img src=${bait}>}$ $\\style{background:url(${bait})}{x}$`,
    `plain \u001b]0;taken\u0007\u001b[2J\u001b]8;;${bait}\u0007words`,
    "```rust\nfn main() {}\n```",
  ].join("\n\n");
  play([run("cat", `<img src="${bait}">\u001b]8;;${bait}\u0007link`), say(reply)]);
  await pane.send("look");
  await textOf(pane.messages.locator("pre .syntax-keyword")).toContain("fn");
  await countOf(pane.messages.locator("math")).toBe(1);
  await button(pane.root, "Ran cat").click();
  await textOf(pane.root.getByTestId("output")).toBe(`<img src="${bait}">link`);
  await pane.messages.getByText("script", { exact: true }).click();

  await textOf(pane.messages).toContain("<script>");
  await textOf(pane.messages).toContain("plain words");
  await countOf(pane.timeline.locator("img, script, link, [style*=url]")).toBe(0);
  await textOf(pane.timeline.locator("[href]")).toBe("remote");
  expect(await page.title()).not.toBe("taken");
  expect(requests.filter((url) => !/\/assets\/[\w.-]+\.(js|css|woff2)$/.test(url))).toEqual([]);
});

test("calls fold into a run, output keeps its colours, and the turn ends with its files", async ({ begin }) => {
  const { lab, page, pane, play } = await withPlayer(await begin());
  const clipboard = await clipboardOf(page);
  const notes = join(lab.facts.project, "notes.txt");
  writeFileSync(notes, "one\ntwo\n");
  const tests = run("npm test", "\u001b[32mpassed\u001b[0m 3", "in_progress");
  play([plan({ Look: "completed", Mend: "in_progress" }), read(notes), think("Hm."), tests, "pause"]);
  await pane.send("mend it");
  const line = pane.root.getByTestId("run");
  await button(line, "Running npm test and 1 more").waitFor();
  await textOf(line).toContain("passed 3");
  await textOf(pane.root.getByTestId("item-plan")).toContain("1/2");

  writeFileSync(notes, "one\nthree\nfour\n");
  writeFileSync(join(lab.facts.project, "new.txt"), "new\n");
  play([
    { ...tests, status: "completed" },
    edit(notes, "one\ntwo\n", "one\nthree\nfour\n"),
    edit(join(lab.facts.project, "new.txt"), null, "new\n"),
    run("false", "", "failed"),
    say("Mended."),
  ]);
  await pane.turnIs("completed");
  await countOf(pane.root.getByTestId("item-tool")).toBe(0);
  await button(line, /^Read 1 file, ran 2 commands, edited 2 files \+3 ?−1 1 failed$/).press("Enter");
  await button(pane.root, "Ran npm test").click();
  const passed = pane.root.getByTestId("output").getByText("passed");
  expect(await passed.evaluate((element) => getComputedStyle(element).color)).toBe("rgb(23, 113, 50)");
  await button(pane.root, "Copy the output").click();
  await clipboard().toBe("passed 3");

  const files = pane.root.getByTestId("changed-files");
  await button(files, /^2 files changed in the folder \+3 ?−1$/).click();
  await textOf(files.getByRole("link")).toBe("new.txt\nnotes.txt");
  await pane.root.getByTestId("item-tool").getByRole("link", { name: "notes.txt" }).first().click();
  await page.getByRole("tab", { name: /notes\.txt/ }).waitFor();
});

test("a reply has tables, formulas and paths that open, and can be copied and quoted", async ({ begin }) => {
  const { lab, page, pane, play } = await withPlayer(await begin());
  const clipboard = await clipboardOf(page);
  for (const name of ["a.rs", "b.md"]) writeFileSync(join(lab.facts.project, name), "line\n".repeat(50));
  const reply =
    "Splendid\n\n| x | y |\n|-|-|\n| $1 | $2 |\n\n$$\\frac{a}{b}$$\n\nSee `a.rs:30` and [the notes](b.md).\n\n```\nls\n```";
  play([say(reply)]);
  await pane.send("explain");
  await pane.turnIs("completed");
  await textOf(pane.messages.getByRole("cell")).toBe("$1\n$2");
  await countOf(pane.messages.locator("math mfrac")).toBe(1);

  for (const [name, text] of Object.entries({ "Copy the reply": reply, "Copy the prompt": "explain", Copy: "ls" })) {
    await button(pane.timeline, name).click();
    await clipboard().toBe(text);
  }

  await pane.messages.getByText("Splendid").dblclick({ position: { x: 10, y: 10 } });
  await button(pane.root, "Quote").click();
  await pane.prompt.and(page.locator(":focus")).pressSequentially("why?");
  await page.keyboard.press("Enter");
  await textOf(pane.messages.last().locator("..")).toMatch(/heard:.*Splendid.*why\?/s);
  await button(pane.root.getByTestId("item-prompt"), "Splendid").click();
  await textOf(pane.root.locator("[data-tinted]")).toContain("See a.rs:30");

  await pane.messages.getByRole("link", { name: "a.rs:30" }).click();
  await page.getByRole("tab", { name: /a\.rs/ }).waitFor();
  await pane.messages.getByRole("link", { name: "the notes" }).press("Enter");
  await page.getByRole("tab", { name: /b\.md/ }).waitFor();
});

test("a big output is fetched when asked for, and shown a part at a time", async ({ begin }) => {
  const { page, pane, play } = await withPlayer(await begin());
  const clipboard = await clipboardOf(page);
  const numbers = Array.from({ length: 500_000 }, (_, index) => index + 1).join("\n");
  play([run("seq 500000", numbers)]);
  await pane.send("count");
  await pane.turnIs("completed");
  await button(pane.root, "Ran seq 500000").click();
  const output = pane.root.getByTestId("output");
  await textOf(output).toMatch(/^49\d{4}\n.*\n500000$/s);
  await button(pane.root, "Show all (3.4 MB)").click();
  await pane.root.getByRole("slider", { name: "Part of the text" }).press("Home");
  await textOf(output).toMatch(/^1\n2\n3\n/);
  expect((await output.textContent())?.length).toBeLessThan(70_000);
  await button(pane.root, "Copy the output").click();
  await button(pane.root, "Copied").waitFor();
  await clipboard().toHaveLength(numbers.length);
});

test("a subagent's work hangs under its call, and the turn shows its time, tokens and cost", async ({ begin }) => {
  const { lab, ui } = await begin("claude");
  await ui.openProject(lab.facts.project);
  const pane = ui.pane();
  // More than a page, so that the call is older than the window when the session is opened again.
  const work = Array.from({ length: 42 }, (_, step) => ({ text: "Next", shell: `echo ${step}` }));
  await pane.send(script({ subagent: script(...work, { text: "Reported" }) }, { text: "Done" }));
  await textOf(pane.messages.last()).toBe("Done");
  await pane.turnIs("completed");
  await textOf(pane.root.getByTestId("turn-end").first()).toMatch(/Claude Code\d+s[\d.k]+ in, [\d.k]+ out\$\d/);
  await ui.page.reload();
  const call = button(pane.root, /^Subagent/);
  await call.and(ui.page.locator("[aria-expanded=false]")).click();
  const [outer, inner] = [await call.boundingBox(), await button(pane.root, "Ran echo 1").boundingBox()];
  expect(inner?.x).toBeGreaterThan(outer?.x ?? Number.NaN);
});
