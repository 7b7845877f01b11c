import type { WebSocketRoute } from "playwright-core";
import { expect } from "vitest";
import { test } from "./support/journey";
import { button, countOf, textOf } from "./support/workbench";

test("a lost connection is shown, keeps the draft, and catches up when it is back", async ({ begin }) => {
  const { lab, ui } = await begin("bad");
  const { page } = ui;
  let link: WebSocketRoute | undefined;
  await page.routeWebSocket("**/ws", (socket) => {
    link = socket;
    socket.connectToServer();
  });
  await page.reload();
  await ui.openProject(lab.facts.project);
  const pane = ui.pane();
  await pane.send("before");
  await pane.turnIs("completed");
  await pane.prompt.fill("unsent");

  await page.context().setOffline(true);
  await link?.close();
  await textOf(page.getByRole("alert")).toContain("Reconnecting");
  const [{ id }] = JSON.parse(await lab.reins("session", "list", "--json"));
  await lab.reins("run", "--session", id, "meanwhile");
  await page.context().setOffline(false);

  await textOf(pane.messages).toBe("heard: before\nheard: meanwhile");
  await countOf(page.getByRole("alert")).toBe(0);
  expect(await pane.prompt.inputValue()).toBe("unsent");
});

test("the token leaves the address bar, and a page without the right one says so", async ({ begin, browser }) => {
  const { lab, ui } = await begin();
  await button(ui.page, "New session").waitFor();
  const { origin } = new URL(lab.url);
  expect(ui.page.url()).toBe(`${origin}/`);

  const stranger = await browser.newPage({ locale: "en-US" });
  await stranger.goto(origin);
  await textOf(stranger.getByRole("heading")).toBe("This page needs its link");
  await stranger.goto(`${origin}/#token=wrong`);
  await stranger.getByRole("heading", { name: "This link is no longer valid" }).waitFor();
  await stranger.close();
});

test("a page that did not load comes with Try again", async ({ begin }) => {
  const { ui } = await begin();
  const { page } = ui;
  await page.route("**/RulesSection-*.js", (route) => route.abort(), { times: 1 });
  await ui.openSettings("Rules");
  await Promise.all([page.waitForEvent("load"), button(ui.settings, "Try again").click()]);
  await ui.openSettings("Rules");
  await ui.settings.getByRole("textbox", { name: "Text of your rules" }).waitFor();
});
