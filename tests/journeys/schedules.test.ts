import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { axeFaults } from "./support/audit";
import { test } from "./support/journey";
import { button, textOf } from "./support/workbench";

test("a schedule is added and run, and says so when its failures switch it off", async ({ begin }) => {
  const { lab, ui } = await begin("bad");
  const { page, dialog } = ui;
  const automation = page.getByRole("main", { name: "Automation" });
  const row = automation.getByRole("listitem", { name: "Morning", exact: true });
  const field = (name: string) => dialog.getByRole("textbox", { name, exact: true });
  await ui.openProject(lab.facts.project);
  await button(page, "Automation").click();
  await button(automation, "Schedules").click();

  await button(automation, "New schedule").click();
  await field("When").fill("daily 25:00");
  await textOf(dialog.getByRole("status")).toContain("from 00:00 to 23:59");
  await button(dialog, "Mondays").click();
  await textOf(dialog.getByRole("status")).toMatch(/^Next.*: (Mon, [^·]+(· |$)){3}/);
  await field("When").fill("0 9 29 2 *");
  await textOf(dialog.getByRole("status")).toMatch(/^Next.*Feb 29/);
  await field("Name").fill("Morning");
  await field("Prompt").fill("good <b>morning</b>");
  await button(dialog, /^Harness/).click();
  await page.getByRole("menuitemradio", { name: "bad" }).click();
  await page.getByRole("menu").waitFor({ state: "detached" });
  expect(await axeFaults(page)).toEqual([]);
  await button(dialog, "Add").click();

  await button(row, "Run now: Morning").click();
  await textOf(row).toContain("Completed");
  await button(row, "Open run 1").click();
  await textOf(ui.pane().messages.last()).toContain("heard: good");

  // A headless browser shows no notifications, so this one is written down.
  await page.evaluate(() => {
    class Recorded {
      static permission = "granted";
      constructor(title: string, { body }: { body: string }) {
        if (body.startsWith("Switched off")) Object.assign(globalThis, { shown: title });
      }
    }
    Object.assign(globalThis, { Notification: Recorded });
  });
  writeFileSync(join(lab.facts.project, ".mcp.json"), '{"mcpServers": {"x": {"command": "true"}}}');
  for (let run = 0; run < 3; run++) await expect(lab.reins("cron", "run", "morning")).rejects.toThrow("not trusted");
  await expect.poll(() => page.evaluate(() => Reflect.get(globalThis, "shown"))).toBe("Morning");
  await button(page, /^Needs you \d/).click();
  await button(dialog.getByRole("region", { name: "Schedules that were switched off" }), /^Morning/).click();
  await textOf(row.getByRole("status")).toMatch(/^Switched off after three failures in a row.*not trusted/s);
  expect(await axeFaults(page)).toEqual([]);
  await row.getByRole("switch").click();
  await textOf(row).toContain("Next:");
});
