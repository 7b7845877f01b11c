import type { Locator } from "playwright-core";
import { expect } from "vitest";
import { test } from "./support/journey";
import { script } from "./support/programs";
import { button, countOf, textOf } from "./support/workbench";

const fromEnd = (scroller: Locator) =>
  scroller.evaluate(({ scrollHeight, scrollTop, clientHeight }) => scrollHeight - scrollTop - clientHeight);

test("a reply is highlighted, and nothing in it runs or loads", async ({ begin }) => {
  const { lab, ui } = await begin("bad");
  await ui.openProject(lab.facts.project);
  const { messages } = ui.pane();
  const lines = [
    "look",
    '<img src="https://example.com/a.png" onerror="document.title = 1">',
    "![remote](https://example.com/b.png) [script](javascript:alert(1))",
    "```rust\nfn main() {}\n```",
  ];
  await ui.pane().send(lines.join("\n\n"));
  await textOf(messages.locator("pre span[style*=keyword]")).toContain("fn");
  await textOf(messages).toContain("<img src=");
  await countOf(messages.locator("img")).toBe(0);
  await textOf(messages.getByRole("link")).toBe("remote");
});

test("the timeline follows a stream until the user scrolls, and again when asked", async ({ begin }) => {
  const { lab, ui } = await begin("codex");
  await ui.openProject(lab.facts.project);
  const { timeline, messages, root } = ui.pane();
  const paragraphs = messages.locator("p");
  await ui.pane().send(script({ text: "Another paragraph.\n\n", repeat: 5000, delay_ms: 15 }));
  await countOf(paragraphs).toBeGreaterThan(60);
  await expect.poll(() => fromEnd(timeline)).toBeLessThan(2);

  await timeline.hover();
  await ui.page.mouse.wheel(0, -400);
  await button(root, "Go to the latest").waitFor();
  await countOf(paragraphs).toBeGreaterThan((await paragraphs.count()) + 20);
  const held = await timeline.evaluate((element) => element.scrollTop);
  await countOf(paragraphs).toBeGreaterThan((await paragraphs.count()) + 20);
  expect(await timeline.evaluate((element) => element.scrollTop)).toBe(held);

  await button(root, "Go to the latest").click();
  await countOf(paragraphs).toBeGreaterThan((await paragraphs.count()) + 20);
  await expect.poll(() => fromEnd(timeline)).toBeLessThan(2);
});

test("a long session opens at its end, draws only what is near, and loads older pages", async ({ begin }) => {
  const { lab, ui } = await begin("bad");
  await ui.openProject(lab.facts.project);
  const pane = ui.pane();
  await pane.send("prompt 1");
  for (let turn = 2; turn <= 45; turn++) {
    await button(pane.root, "Send").waitFor();
    await pane.prompt.fill(`prompt ${turn}`);
    await pane.prompt.press("Enter");
    await pane.messages.getByText(`heard: prompt ${turn}`).waitFor();
  }

  await ui.page.reload();
  await textOf(pane.messages.last()).toBe("heard: prompt 45");
  await expect.poll(() => fromEnd(pane.timeline)).toBeLessThan(2);
  expect(await pane.messages.count()).toBeLessThan(15);

  await pane.timeline.hover();
  await expect
    .poll(async () => {
      await ui.page.mouse.wheel(0, -1500);
      return pane.messages.first().textContent();
    })
    .toBe("heard: prompt 1");
});
