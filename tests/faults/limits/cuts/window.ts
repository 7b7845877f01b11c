// What only the interface limits.

import { join } from "node:path";
import { expect } from "vitest";
import { makeChanges } from "../../../journeys/support/changes";
import { script } from "../../../journeys/support/programs";
import { button, countOf, textOf, type Workbench } from "../../../journeys/support/workbench";
import { played } from "../../support/agent";
import { type Rig, write } from "../../support/rig";
import { openWindow } from "../../support/window";
import { type Cuts, KB, MB, text, times } from "../limit";
import { count, sessionOf } from "./sessions";

async function windowAfter(rig: Rig, ...steps: object[]) {
  const session = await rig.session();
  await rig.turn(session, script(...steps, { text: "Done" }));
  return { session, ui: await openWindow(rig) };
}

async function goTo({ page }: Workbench, name: string, line = 1) {
  await page.keyboard.press("Control+P");
  await page.getByRole("combobox", { name: "Go to file" }).fill(line > 1 ? `${name}:${line}` : name);
  await page.getByRole("option", { name, selected: true }).waitFor();
  await page.keyboard.press("Enter");
  await page.getByRole("tab", { name, selected: true }).waitFor();
  return page.getByRole("tabpanel");
}

export const WINDOW: Cuts = {
  async "the timeline to 2,000 items"(rig) {
    // Calls fold into one line, so more of them fit in a tall window than may be held.
    await played(rig, "for (let id = 0; id < 10_000; id++) await call(id)");
    const ui = await openWindow(rig);
    const { timeline } = ui.pane();
    const most = await timeline.evaluateHandle((log) => {
      const most = { items: 0 };
      const note = () => (most.items = Math.max(most.items, Number(log.getAttribute("data-loaded"))));
      new MutationObserver(note).observe(log, { attributeFilter: ["data-loaded"] });
      return most;
    });
    const held = () => most.evaluate(({ items }) => items);
    await ui.page.setViewportSize({ width: 1440, height: 3000 });
    await expect.poll(held).toBeGreaterThan(1900);
    await timeline.press("Home");
    await textOf(timeline.getByTestId("item-prompt")).toContain("hello");
    await expect.poll(async () => Number(await timeline.getAttribute("data-loaded"))).toBeGreaterThan(1900);
    expect(await held()).toBeLessThanOrEqual(2000);
  },

  async "a turn's files to 50, whose lines are counted unasked up to 30"(rig) {
    const make = (from: number, to: number) => ({ shell: `for n in $(seq ${from} ${to}); do echo $n > $n; done` });
    const { session, ui } = await windowAfter(rig, make(1, 30));
    await rig.turn(session, script(make(101, 131), { text: "Done" }));
    await rig.turn(session, script(make(1001, 3000), { text: "Done" }));
    const lists = ui.page.getByTestId("changed-files");
    await textOf(lists).toMatch(/^30 files[^\n]*\+30[^\n]*\n31 files[^+]*\n2,?000 files[^+]*$/);
    await button(lists.last(), /files changed/).click();
    await textOf(lists.last()).toMatch(/\+2,?000.*1,?950 files not listed/);
    expect(
      await lists
        .last()
        .getByText(/^\d{4}$/)
        .count(),
    ).toBe(50);
  },

  async "a reply's nesting to 32 deep"(rig) {
    const { ui } = await windowAfter(rig, { text: `${"> ".repeat(1000)}Walrus` });
    await textOf(ui.pane().messages).toContain("> Walrus");
    expect(await ui.pane().messages.locator("blockquote").count()).toBe(32);
  },

  async "the composer's history to 100 prompts"(rig) {
    const session = await rig.session();
    for (const index of times(130, Number)) await rig.turn(session, `Walrus ${index}`);
    const { prompt } = (await openWindow(rig)).pane();
    await prompt.press("ArrowUp");
    await expect.poll(() => prompt.inputValue()).toBe("Walrus 129");
    for (const _ of times(130, Number)) await prompt.press("ArrowUp");
    expect(await prompt.inputValue()).toBe("Walrus 30");
  },

  async "a paste in the composer to under 32 KiB, and its preview to 100,000 characters"(rig) {
    const { ui } = await windowAfter(rig);
    const { prompt, root } = ui.pane();
    await ui.page.context().grantPermissions(["clipboard-write"]);
    for (const size of [32 * KB - 1, 32 * KB, 3 * MB]) {
      await ui.page.evaluate((words) => navigator.clipboard.writeText(words), text(size));
      await prompt.press("Control+v");
    }
    const cards = button(root, /^Pasted text: /);
    await countOf(cards).toBe(2);
    expect(await prompt.inputValue()).toHaveLength(32 * KB - 1);
    await cards.last().click();
    expect(await ui.dialog.getByRole("textbox").inputValue()).toHaveLength(100_000);
  },

  async "a review's lines to 5,000 characters, and a comment's quote to 40 lines"(rig) {
    const lines = ["x".repeat(5 * MB), ...times(300, (index) => `walrus${index}`)];
    makeChanges(rig.lab, rig.project, { "a.txt": "" }, {});
    write(rig.beside("lines"), `${lines.join("\n")}\n`);
    const { session, ui } = await windowAfter(rig, { shell: "cp ../lines a.txt" });
    const { page } = ui;
    await page.keyboard.press("Control+Shift+D");
    const review = page.getByTestId("review");
    await textOf(review.locator('[data-change="+"]').first()).toBe(`${"x".repeat(5000)}…`);
    await review.getByRole("application", { name: "Changes" }).press("c");
    await review.getByTestId("review-comment").getByRole("textbox").fill("Why?");
    // The quote is read after the comment has opened.
    await expect.poll(async () => JSON.stringify(await rig.call("view_state_get"))).toContain("walrus0");
    await button(review, /^Add .* to the prompt/).click();
    await page.getByTestId("draft-chip").waitFor();
    await button(ui.pane().root, "Send").click();
    await expect.poll(() => rig.texts(session, "prompt")).toHaveLength(2);
    expect(count((await rig.texts(session, "prompt"))[1], /^(x+…?|walrus\d+)$/gm)).toBe(40);
  },

  async "the viewer's lines to 5,000 characters, its colour to 200,000, and a preview to 300,000"(rig) {
    const files = {
      "wide.txt": "x".repeat(3 * MB),
      "long.ts": `${"const a = 0;".padEnd(99)}\n`.repeat(30_000),
      "most.md": "# Walrus\n".padEnd(300_000, "\nword word word\n"),
      "over.md": "# Walrus\n".padEnd(300_001, "\nword word word\n"),
    };
    for (const [name, content] of Object.entries(files)) write(join(rig.project, name), content);
    const { ui } = await windowAfter(rig);
    await textOf((await goTo(ui, "wide.txt")).locator("[data-line]")).toBe(`${"x".repeat(5000)}…`);
    const shown = await goTo(ui, "long.ts", 2000);
    await shown.locator("[data-line='2000'] [class^=syntax-]").first().waitFor();
    await textOf(shown.locator("[data-line='2001']")).toContain("const");
    expect(await shown.locator("[data-line='2001'] [class^=syntax-]").count()).toBe(0);
    await textOf((await goTo(ui, "most.md")).locator("h1, h2, h3")).toBe("Walrus");
    await textOf((await goTo(ui, "over.md")).locator("[data-line='1']")).toBe("# Walrus");
  },

  async "a session's open files to 10 and the one in view, and the panes to four"(rig) {
    const names = times(15, (index) => `${100 + index}.txt`);
    for (const name of names) write(join(rig.project, name), name);
    const { ui } = await windowAfter(rig);
    for (const name of names) await goTo(ui, name);
    await textOf(ui.page.getByRole("tab", { name: /\.txt/ })).toBe(names.slice(-11).join("\n"));
    for (const _ of times(8, Number)) await ui.page.keyboard.press("Control+\\");
    await countOf(ui.page.getByTestId("pane")).toBe(4);
  },

  async "a terminal's scrollback to 5,000 lines"(rig) {
    const { page } = (await windowAfter(rig)).ui;
    await page.keyboard.press("Control+J");
    await page.locator("[aria-label='Terminal input']:focus").waitFor();
    await page.keyboard.type("seq 100000\n");
    const rows = page.getByTestId("terminal").locator(".xterm-rows > div");
    await textOf(rows).toMatch(/^100000\n\S/m);
    const top = Number(await rows.first().textContent());
    for (const _ of times(5000 / ((await rows.count()) - 1) + 5, Number)) await page.keyboard.press("Shift+PageUp");
    await textOf(rows.first()).toBe(`${top - 5000}`);
  },

  async "the sessions that open where they were left to 100"(rig) {
    const session = await sessionOf(rig, times(200, String));
    const old = Object.fromEntries(times(500, (index) => [`s${index}`, { item: 1, offset: 0, open: [] }]));
    await rig.call("view_state_set", { key: "places", value: JSON.stringify(old) });
    await (await openWindow(rig)).pane().timeline.press("Home");
    const kept = async () =>
      Object.keys(JSON.parse(new Map(await rig.call<[string, string][]>("view_state_get")).get("places") ?? "{}"));
    await expect.poll(kept).toEqual([...times(99, (index) => `s${401 + index}`), session]);
  },

  async "the size of text to between 12 and 20"(rig) {
    const check = (size: number) => rig.reins("config", "check", write(rig.beside("a.toml"), `text_size = ${size}`));
    for (const size of [12, 20]) await check(size);
    for (const size of [-1, 11, 21, 4e9]) await expect(check(size)).rejects.toThrow("12 to 20");
  },

  async "what E shows around a hunk to 20 more lines"(rig) {
    makeChanges(rig.lab, rig.project, { "a.txt": times(1000, (index) => `walrus${index}\n`).join("") }, {});
    const { page } = (await windowAfter(rig, { shell: "sed -i s/walrus500/narwhal/ a.txt" })).ui;
    await page.setViewportSize({ width: 1440, height: 3000 });
    await page.keyboard.press("Control+Shift+D");
    const review = page.getByTestId("review");
    const shown = async () => {
      const numbers = (await review.getByText(/^walrus\d+$/).allTextContents()).map((line) => Number(line.slice(6)));
      return [Math.min(...numbers), Math.max(...numbers)];
    };
    await expect.poll(shown).toEqual([497, 503]);
    await review.getByRole("application", { name: "Changes" }).press("e");
    await expect.poll(shown).toEqual([477, 523]);
  },
};
