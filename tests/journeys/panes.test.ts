import { expect } from "vitest";
import { test } from "./support/journey";
import { button, countOf, textOf } from "./support/workbench";

test("panes split, resize and move without remounting, and come back after a reload", async ({ begin }) => {
  const { lab, ui } = await begin("bad");
  const { page } = ui;
  await ui.openProject(lab.facts.project);
  const [first, second, third] = [ui.pane(0), ui.pane(1), ui.pane(2)];
  await first.send("stay with me");
  await first.turnIs("completed");
  await first.prompt.fill("half a thought");
  const timeline = await first.timeline.elementHandle();

  await button(first.root, "Split right").click();
  await button(second.root, "Split down").click();
  await button(third.root, "Split right").click();
  await countOf(button(page, "Split right")).toBe(0);
  await button(ui.pane(3).root, "Close pane").click();

  const before = await first.box();
  await page.mouse.move(before.x + before.width, 200);
  await page.mouse.down();
  await page.mouse.move(0, 200, { steps: 4 });
  await page.mouse.up();
  await expect.poll(async () => (await first.box()).width).toBeCloseTo(before.width / 2, 0);

  const target = await third.box();
  await first.title.hover();
  await page.mouse.down();
  await page.mouse.move(target.x + target.width - 20, target.y + target.height / 2, { steps: 4 });
  await page.mouse.up();
  await expect.poll(async () => (await first.box()).y).toBe(target.y);
  const moved = await first.box();
  expect(moved.x).toBeGreaterThan((await third.box()).x);
  expect(await timeline?.evaluate((element) => element.isConnected)).toBe(true);

  // A second page reads only what has been saved, so it shows when the move has been.
  const other = await page.context().browser()?.newPage({ viewport: page.viewportSize() });
  await expect
    .poll(async () => {
      await other?.goto("about:blank");
      await other?.goto(lab.url);
      return other?.getByTestId("pane").first().boundingBox();
    })
    .toEqual(moved);
  await other?.close();
  await page.reload();
  await textOf(first.messages).toBe("heard: stay with me");
  expect([await first.box(), await first.prompt.inputValue()]).toEqual([moved, "half a thought"]);
});
