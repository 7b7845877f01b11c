import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished } from "vitest";
import { axeFaults } from "./support/audit";
import { test } from "./support/journey";
import { script } from "./support/programs";
import { button, textOf } from "./support/workbench";

test("a new site asks, its screenshot shows in the timeline, and the browser is closed", async ({ begin }) => {
  let visits = 0;
  const site = createServer((_, response) => {
    visits += 1;
    response.setHeader("content-type", "text/html").end("<h1>Walrus</h1>");
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void site.close());
  await once(site, "listening");
  const origin = `http://127.0.0.1:${(site.address() as AddressInfo).port}`;

  const { lab, ui } = await begin("reins");
  const { page } = ui;
  await ui.openProject(lab.facts.project);
  const automation = page.getByRole("main", { name: "Automation" });
  const openSection = async () => {
    await button(page, "Automation").click();
    await button(automation.getByRole("navigation"), "Browser").click();
  };
  await openSection();
  await automation.getByText("No browser is open.").waitFor();
  await automation.getByRole("switch", { name: "Browser tools" }).click();
  await expect.poll(() => lab.reins("browser", "status")).toContain("tools are on");
  await button(automation, /^Back/).click();

  const pane = ui.pane();
  const open = { tool: "browser_navigate", args: { url: origin } };
  await pane.send(script(open, { tool: "browser_screenshot" }, { text: "Seen" }));
  await textOf(pane.request).toContain(`The browser would open ${origin}/`);
  expect(visits).toBe(0);
  await button(pane.request, /^Allow/).click();
  await pane.turnIs("completed");
  const picture = pane.root.getByTestId("item-screenshot").locator("img");
  await expect.poll(() => picture.evaluate((image: HTMLImageElement) => image.naturalWidth)).toBe(1280);
  expect(await axeFaults(page)).toEqual([]);

  await openSection();
  await automation.getByText(origin, { exact: true }).waitFor();
  expect(await axeFaults(page)).toEqual([]);
  await button(automation, /^Close the browser of/).click();
  await automation.getByText("No browser is open.").waitFor();
});
