import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { draftOf, panesSaved, savedView } from "./support/drafts";
import { test } from "./support/journey";
import { script } from "./support/programs";
import { button, countOf, textOf, Workbench } from "./support/workbench";

test("a reload in mid-stream, or with an approval waiting, loses and doubles nothing", async ({ begin }) => {
  const { lab, ui } = await begin("reins");
  const { page } = ui;
  await ui.openProject(lab.facts.project);
  const pane = ui.pane();
  const words = Array.from({ length: 300 }, (_, index) => `字${index}😀`).join(" ");
  await pane.send(script({ shell: "echo once >> ran.txt" }, { text: words, delay_ms: 10, hold: true }));
  await pane.request.waitFor();
  await pane.prompt.fill("unsent");
  await panesSaved(page);
  await savedView(page).toContain("unsent");

  await page.reload();
  await countOf(pane.request).toBe(1);
  await draftOf(pane).toBe("unsent");
  await button(pane.request, /^Allow once/).click();
  await textOf(pane.messages).toContain("字3😀");

  await page.reload();
  await textOf(pane.messages).toBe(words);
  await pane.turnIs("running");
  await fetch(`${lab.facts.env.MODEL_URL}/release`, { method: "POST" });
  await pane.turnIs("completed");
  await textOf(pane.messages).toBe(words);
  await draftOf(pane).toBe("unsent");
  expect(readFileSync(join(lab.facts.project, "ran.txt"), "utf8")).toBe("once\n");
});

test("typing in one tab or browser keeps the draft that was typed in another", async ({ begin }) => {
  const { lab, ui } = await begin("bad");
  await ui.openProject(lab.facts.project);
  await ui.pane().send("hello");
  await panesSaved(ui.page);
  const [tab] = await Promise.all([ui.page.waitForEvent("popup"), ui.page.evaluate((url) => void open(url), lab.url)]);
  const other = new Workbench(tab).pane();
  await other.turnIs("completed");

  await ui.pane().prompt.fill("from the first");
  await draftOf(other).toBe("from the first");
  await button(tab, "New session").click();
  await other.prompt.fill("from the second");
  await savedView(ui.page).toContain("from the second");
  await savedView(ui.page).toContain("from the first");

  const apart = await ui.page.context().browser()?.newPage({ locale: "en-US" });
  if (!apart) throw new Error("There is no second browser");
  onTestFinished(() => apart.close());
  await apart.goto(lab.url);
  await new Workbench(apart).sessions.first().click();
  await draftOf(new Workbench(apart).pane()).toBe("from the first");
  await new Workbench(apart).pane().prompt.fill("from another browser");
  await savedView(apart).toContain("from another browser");
  await ui.page.evaluate(() => dispatchEvent(new Event("focus")));
  await draftOf(ui.pane()).toBe("from another browser");

  // A draft changes in a page that the user has left, as when a slow send ends.
  await new Workbench(apart).pane().prompt.fill("typed later");
  await savedView(apart).toContain("typed later");
  await tab.evaluate(() => Object.assign(document, { hasFocus: () => false }));
  await other.prompt.fill("changed behind");
  await savedView(apart).toContain("changed behind");
  await savedView(apart).toContain("typed later");
});
