import type { Locator, Page } from "playwright-core";
import { expect } from "vitest";
import { test } from "./support/journey";
import { script } from "./support/programs";
import { run, say, steps, withPlayer } from "./support/scenes";
import { button, countOf, type Pane, textOf } from "./support/workbench";

const fromEnd = (scroller: Locator) =>
  scroller.evaluate(({ scrollHeight, scrollTop, clientHeight }) => scrollHeight - scrollTop - clientHeight);

/** How far below the top of the timeline something is. */
const depthOf = (locator: Locator) =>
  locator.evaluate((element) =>
    Math.round(element.getBoundingClientRect().top - (element.closest("[role=log]")?.getBoundingClientRect().top ?? 0)),
  );

const loadedIn = async ({ timeline }: Pane) => Number(await timeline.getAttribute("data-loaded"));

/** The first message that begins in view. */
async function topMessage({ timeline }: Pane): Promise<Locator> {
  const item = await timeline.evaluate((log) => {
    const messages = [...log.querySelectorAll<HTMLElement>("[data-testid=item-message]")];
    return messages.find((message) => message.getBoundingClientRect().top >= log.getBoundingClientRect().top)?.dataset
      .item;
  });
  return timeline.locator(`[data-item="${item}"]`);
}

const currentMatch = (page: Page) =>
  page.evaluate(() => {
    const [range] = CSS.highlights.get("current-match") ?? [];
    if (!(range instanceof Range)) return null;
    const { left, top, width, height } = range.getBoundingClientRect();
    const holder = range.startContainer.parentElement;
    const inSight = holder
      ?.closest("[data-item]")
      ?.contains(document.elementFromPoint(left + width / 2, top + height / 2));
    return inSight && holder?.textContent?.slice(range.startOffset).split("\n")[0];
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

test("a sent prompt is pinned near the top until its reply fills the view, and the minimap goes back", async ({
  begin,
}) => {
  const { page, pane, play } = await withPlayer(await begin());
  play(steps(1, 30));
  await pane.prompt.fill("first");
  await pane.prompt.press("Enter");
  await pane.turnIs("completed");
  await pane.timeline.hover();
  await page.mouse.wheel(0, -900);
  await button(pane.root, "Go to the latest").waitFor();

  play([say("A start."), "pause"]);
  await pane.send("second");
  const prompt = pane.root.getByTestId("item-prompt").filter({ hasText: "second" });
  await textOf(pane.messages.last()).toBe("A start.");
  await expect.poll(() => depthOf(prompt)).toBe(12);
  play([say("\n\nSome more."), "pause"]);
  await textOf(pane.messages.last()).toContain("Some more.");
  expect(await depthOf(prompt)).toBe(12);
  play([say("\n\nMuch more.".repeat(28))]);
  await pane.turnIs("completed");
  await expect.poll(() => depthOf(prompt)).toBeLessThan(0);
  await expect.poll(() => fromEnd(pane.timeline)).toBeLessThan(2);

  const minimap = pane.root.getByRole("slider", { name: "Prompts" });
  await minimap.hover({ position: { x: 8, y: 3 } });
  await textOf(minimap).toContain("first");
  await page.mouse.down();
  await page.mouse.up();
  await expect.poll(() => depthOf(pane.root.getByTestId("item-prompt").filter({ hasText: "first" }))).toBe(0);
  await minimap.press("ArrowDown");
  await expect.poll(() => depthOf(prompt)).toBe(0);
  expect(await minimap.getAttribute("aria-valuetext")).toBe("Turn 2: second");
});

test("a long session is a bounded window that never jumps, and keeps its place across a restart", async ({ begin }) => {
  const { lab, page, pane, play } = await withPlayer(await begin());
  play([...steps(1, 1000), "pause"]);
  await pane.prompt.fill("go on for long");
  await pane.prompt.press("Enter");
  await textOf(pane.messages.last()).toBe("Step 1000.");
  await expect.poll(() => fromEnd(pane.timeline)).toBeLessThan(2);
  expect(await pane.messages.count()).toBeLessThan(40);

  // Pages load above, and rows turn out taller than was guessed, yet the view moves only as far as it is scrolled.
  await pane.timeline.hover();
  for (let turn = 0; turn < 25; turn++) {
    const message = await topMessage(pane);
    const depth = await depthOf(message);
    await page.mouse.wheel(0, -600);
    await expect.poll(async () => Math.abs((await depthOf(message)) - depth - 600), { interval: 10 }).toBeLessThan(2);
  }
  expect(await loadedIn(pane)).toBeLessThan(600);

  const message = await topMessage(pane);
  const depth = await depthOf(message);
  const loaded = await loadedIn(pane);
  play([...steps(1001, 1200), say("The end.")]);
  await button(pane.root, "Send").waitFor();
  expect(await depthOf(message)).toBe(depth);
  expect(await loadedIn(pane)).toBeLessThanOrEqual(loaded + 80);

  await lab.kill();
  await lab.serve();
  await page.goto(lab.url);
  await expect.poll(async () => Math.abs((await depthOf(message)) - depth)).toBeLessThan(2);
  await button(pane.root, "Go to the latest").click();
  await textOf(pane.messages.last()).toBe("The end.");
  await expect.poll(() => fromEnd(pane.timeline)).toBeLessThan(2);
  expect(await loadedIn(pane)).toBeLessThan(200);
});

test("find reaches what is not loaded, folded, or deep in a big output, and loads nothing between", async ({
  begin,
}) => {
  const { page, pane, play } = await withPlayer(await begin());
  const filler = "nothing here\n".repeat(20_000);
  play([
    run("true"),
    run("make", `${filler}a.b needle in output\n${filler}a.b needle further on\n${filler}`),
    ...steps(1, 600),
    say("The last **a.b** needle, and no aXb needle."),
  ]);
  await pane.prompt.fill("hide some");
  await pane.prompt.press("Enter");
  await textOf(pane.messages.last()).toContain("The last");
  await pane.turnIs("completed");

  await page.keyboard.press("ControlOrMeta+f");
  const find = pane.root.getByRole("search");
  await find.getByRole("textbox").and(page.locator(":focus")).fill("A.B Needle");
  await textOf(find.getByRole("status")).toBe("3 of 3");
  await expect.poll(() => currentMatch(page)).toBe("a.b");
  await page.keyboard.press("Enter");
  await textOf(find.getByRole("status")).toBe("1 of 3");
  await expect.poll(() => currentMatch(page)).toBe("a.b needle in output");
  expect(await loadedIn(pane)).toBeLessThan(200);
  await button(find, "Next match").click();
  await expect.poll(() => currentMatch(page)).toBe("a.b needle further on");
  await find.getByRole("textbox").press("Shift+Enter");
  await expect.poll(() => currentMatch(page)).toBe("a.b needle in output");

  await find.getByRole("textbox").fill("没有");
  await textOf(find.getByRole("status")).toBe("No matches");
  await page.keyboard.press("Escape");
  await pane.prompt.and(page.locator(":focus")).waitFor();

  await pane.timeline.hover({ position: { x: 100, y: 300 } });
  await expect
    .poll(async () => {
      await page.mouse.wheel(0, 3000);
      return (await pane.messages.allTextContents()).some((text) => /^Step [1-5]\d\d\./.test(text));
    })
    .toBe(true);
});
