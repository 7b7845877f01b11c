import { writeFileSync } from "node:fs";
import { expect } from "vitest";
import { axeFaults, overflows } from "./support/audit";
import { Chart } from "./support/chart";
import { test } from "./support/journey";
import { run, say, withPlayer } from "./support/scenes";
import { button, countOf, textOf } from "./support/workbench";

test("the trajectory follows a running turn until it is panned, and rests when hidden or idle", async ({ begin }) => {
  const { page, pane, play } = await withPlayer(await begin());
  const chart = new Chart(page);
  /** How many frames the page asks for while the clock passes the longest pause of a live chart. */
  const framesAsked = () =>
    page.evaluate(async () => {
      const { requestAnimationFrame: ask } = window;
      let count = 0;
      window.requestAnimationFrame = (draw) => ++count && ask(draw);
      await new Promise((resolve) => setTimeout(resolve, 1100));
      window.requestAnimationFrame = ask;
      return count;
    });

  const build = run("make <b>all</b>", "", "in_progress");
  play([say("Building."), build, "pause"]);
  await pane.send("Build it");
  await pane.prompt.fill("/traj");
  await page.getByRole("option", { name: /trajectory/ }).click();
  await chart.surface.and(page.locator(":focus")).waitFor();
  const live = button(chart.root, "Live");
  await expect.poll(() => live.getAttribute("aria-pressed")).toBe("true");

  await page.keyboard.press("End");
  await chart.selection().toMatch(/make <b>all<\/b>, Running/);
  await textOf(chart.details).toContain("No output yet");
  await page.keyboard.press("Escape");
  // Zooming closes in on the running end, and the view then moves with it.
  for (let times = 0; times < 5; times++) await page.keyboard.press("+");
  await chart.shows("size").toBeLessThan(1000);
  await chart.shows("from").toBeGreaterThan((await chart.painted()).to + 300);
  for (let times = 0; times < 3; times++) await page.keyboard.press("Shift+ArrowLeft");
  await expect.poll(() => live.getAttribute("aria-pressed")).toBe("false");
  expect(await framesAsked()).toBeGreaterThan(0);
  const left = await chart.painted();

  play([{ ...build, sessionUpdate: "tool_call_update", status: "failed", rawOutput: "no rule for all" }, "pause"]);
  await button(chart.summary, "1 failure").waitFor();
  expect((await chart.painted()).from).toBe(left.from);
  await live.click();
  await chart.shows("from").toBeGreaterThan(left.to);

  await page.keyboard.press("Control+Shift+E");
  await chart.root.waitFor({ state: "hidden" });
  const hidden = await chart.painted();
  play([say("It does not build.")]);
  await pane.turnIs("completed");
  expect(await chart.painted()).toEqual(hidden);
  await page.keyboard.press("Control+Shift+Y");
  await live.waitFor({ state: "detached" });
  await chart.surface.press("End");
  await chart.selection().toMatch(/^Reply, It does not build\., Completed/);
  await expect.poll(framesAsked).toBe(0);
});

test("a session is explored by pointer and keyboard, filtered, searched and played back", async ({ begin }) => {
  const { lab, ui } = await begin("bad");
  const { page } = ui;
  await lab.showcase(lab.facts.project);
  await page.reload();
  await ui.sessions.first().click();
  await button(ui.pane().root, "Show the trajectory").click();
  const chart = new Chart(page);
  await textOf(chart.summary).toMatch(/Where the time went.*Model.*%.*Waiting for you.*Where the tokens went/);
  await chart.uses("chart-3").toBe(true);
  const whole = await chart.painted();
  expect([...(await axeFaults(page)), ...(await overflows(page))]).toEqual([]);

  // The pointer.
  const [x, y] = await chart.pointIn("Prompts", 0.05);
  await page.mouse.move(x, y);
  await textOf(page.getByTestId("trajectory-tip")).toMatch(/^Turn 1/);
  await page.mouse.click(x, y);
  await textOf(chart.details).toMatch(/^Turn 1.*Input.*Output/s);
  await page.mouse.wheel(0, -600);
  await chart.shows("size").toBeLessThan(whole.size / 4);
  const near = await chart.painted();
  await page.mouse.move(x + 300, y);
  await page.mouse.down();
  await page.mouse.move(x, y, { steps: 3 });
  await page.mouse.up();
  await chart.shows("from").toBeGreaterThan(near.from + near.size / 3);
  await chart.selection().toMatch(/^Turn 1,/);
  await page.getByTestId("trajectory-overview").click();
  await chart.shows("from").toBeGreaterThan(whole.size / 3);
  await button(chart.root, "Show the whole session").click();
  await chart.shows("size").toBe(whole.size);

  // The keyboard.
  await chart.surface.press("]");
  await chart.selection().toMatch(/^Turn 2,.*Prompts$/);
  await page.keyboard.press("ArrowDown");
  await chart.selection().toMatch(/Model$/);
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Home");
  await page.keyboard.press("ArrowLeft");
  await chart.root.getByText("There is nothing further that way").waitFor();
  await chart.selection().toMatch(/Tools$/);
  await page.keyboard.press("z");
  await chart.shows("size").toBeLessThan(whole.size / 5);
  await chart.root.getByRole("radio", { name: "Summary" }).check();
  await textOf(chart.summary).toContain("Subagents");
  await chart.root.getByRole("checkbox", { name: "Only what is in view" }).check();
  await textOf(chart.summary).toMatch(/^Working time\d+(\.\d)?s/);
  await textOf(chart.summary).not.toContain("Subagents");
  await chart.surface.press("0");
  await textOf(chart.summary).toContain("Subagents");

  // A filter, a span's details, and the way to the chat.
  await button(chart.root, "Filter").click();
  await page.getByRole("menuitemradio", { name: "Failures" }).click();
  const matches = page.getByTestId("trajectory-matches").getByRole("button");
  await matches.first().waitFor();
  await chart.shows("bars").toBe(await matches.count());
  await matches.filter({ hasText: "npm test" }).first().click();
  await textOf(chart.details).toMatch(/Failed.*Input.*npm test -- payments.*Output.*expected 1 charge/s);
  await button(chart.details, /^Stored events/).click();
  await textOf(page.getByTestId("stored-event").last()).toContain('"status": "failed"');
  expect([...(await axeFaults(page)), ...(await overflows(page))]).toEqual([]);
  await button(chart.details, "Show in chat").click();
  await textOf(ui.pane().timeline.getByTestId("output")).toContain("expected 1 charge");
  await button(chart.root, "Remove the filter: Failures").click();

  // Search goes round its matches.
  await page.keyboard.press("Escape");
  await page.keyboard.press("/");
  await page.keyboard.type("refunds");
  await chart.root.getByText("4 matches").waitFor();
  await page.keyboard.press("Enter");
  await chart.root.getByText("1 of 4").waitFor();
  await page.keyboard.press("Shift+Enter");
  await chart.root.getByText("4 of 4").waitFor();
  await page.keyboard.type(" 没有这个");
  await chart.root.getByRole("status").getByText("No matches").waitFor();
  await chart.shows("bars").toBe(0);
  await page.keyboard.press("Escape");
  await chart.shows("bars").toBe(whole.bars);

  // Playback shows only what had happened by then, and stops at the end.
  const scrubber = chart.root.getByRole("slider", { name: "Playback position" });
  const moment = page.getByTestId("trajectory-moment");
  await scrubber.fill("1000");
  await textOf(moment).toContain("Find out why");
  await textOf(moment).not.toContain("It now sends a key too");
  await button(chart.root, "Play").click();
  await expect.poll(async () => Number(await scrubber.inputValue())).toBeGreaterThan(10_000);
  await button(chart.root, "Pause").click();
  await button(chart.root, "Speed: 4×").click();
  await page.getByRole("menuitemradio", { name: "64×" }).click();
  await page.getByRole("menu").waitFor({ state: "detached" });
  expect(await axeFaults(page)).toEqual([]);
  await scrubber.fill(`${Number(await scrubber.getAttribute("max")) - 20_000}`);
  await scrubber.press("Space");
  await textOf(moment).toContain("It now sends a key too");
  await button(chart.root, "Play").waitFor();
  await button(chart.root, "Leave playback").click();
  await countOf(moment).toBe(0);

  // Another theme and language, in a narrow window.
  writeFileSync(lab.settingsFile, 'theme = "dark"\nlanguage = "zh"\n');
  await page.setViewportSize({ width: 1100, height: 700 });
  await textOf(chart.summary).toContain("时间去向");
  await chart.uses("chart-3").toBe(true);
  await page.getByRole("application", { name: "轨迹图" }).press("Home");
  await chart.selection().toContain("已完成");
  expect([...(await axeFaults(page)), ...(await overflows(page))]).toEqual([]);
});
