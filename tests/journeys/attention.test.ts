import { appendFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { test } from "./support/journey";
import { script } from "./support/programs";
import { button, countOf, textOf } from "./support/workbench";

/** Runs in the page. A headless browser shows no notifications, so these are written down. */
function recordNotifications() {
  const shown: string[] = [];
  class Recorded {
    static permission = "granted";
    constructor(title: string, { body }: { body: string }) {
      shown.push(`${title}: ${body}`);
    }
  }
  Object.assign(globalThis, { Notification: Recorded, shown });
}

test("what waits out of view is announced, listed, answered in place, and read", async ({ begin }) => {
  const { lab, ui } = await begin("codex", "bad");
  const { page } = ui;
  const notifications = () => page.evaluate(() => Reflect.get(globalThis, "shown") as string[]);
  const unread = ui.sessions.getByRole("img", { name: "Unread" });
  await page.evaluate(recordNotifications);
  await ui.openProject(lab.facts.project);
  const pane = ui.pane();
  await pane.choose("Harness", "Codex");
  await pane.send(`Watched sk-ant-api03-${"a1B2".repeat(10)}`);
  await pane.turnIs("completed");
  await pane.send(script({ write: { path: "a.txt", content: "hi\n" } }, { text: "written" }));
  await pane.request.waitFor();
  await button(page, "New session").click();

  // What a terminal has shown is read.
  await lab.reins("run", "--harness", "bad", "elsewhere");
  await textOf(ui.sessions).toContain("elsewhere");
  await countOf(unread).toBe(0);
  await ui.sessions.filter({ hasText: "elsewhere" }).click({ button: "right" });
  await page.getByRole("menuitem", { name: "Mark as unread" }).click();
  await countOf(unread).toBe(1);

  await button(page, "Needs you 2").click();
  await textOf(ui.dialog.getByRole("region", { name: "Unread" })).toContain("elsewhere");
  await button(ui.dialog, "Mark as read").click();
  await button(ui.dialog, "Allow once").click();
  await textOf(ui.dialog.getByRole("region", { name: "Unread" })).toContain("Watched");
  expect(existsSync(join(lab.facts.project, "a.txt"))).toBe(true);
  await expect.poll(notifications).toEqual([expect.stringMatching(/^Watched .*: Codex has finished$/)]);
  expect((await notifications()).join()).not.toContain("a1B2");
  await button(ui.dialog, /^Watched/).click();
  await textOf(pane.messages.last()).toBe("written");
  await countOf(unread).toBe(0);

  // With the window in the background, a session in a pane is not being read either.
  appendFileSync(join(lab.facts.env.REINS_HOME ?? "", "settings.toml"), "\n[notifications]\nfinished = false\n");
  await page.evaluate(() => Object.assign(document, { hasFocus: () => false }));
  await pane.send(script({ write: { path: "b.txt", content: "hi\n" } }, { text: "again" }));
  await expect.poll(async () => (await notifications())[1]).toContain("Codex is waiting for your answer");
  await button(pane.request, "Allow once").click();
  await countOf(unread).toBe(1);
  // Nothing marks the moment at which a notification is not shown; one would be, within a second.
  await page.waitForTimeout(1000);
  expect(await notifications()).toHaveLength(2);
  await page.evaluate(() => Reflect.deleteProperty(document, "hasFocus") && dispatchEvent(new Event("focus")));
  await countOf(unread).toBe(0);

  await page.keyboard.press("Control+Shift+A");
  await textOf(ui.dialog).toContain("Nothing needs you");
});
