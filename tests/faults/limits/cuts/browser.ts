// What the browser reads of a page, and how long it waits for one.

import { expect } from "vitest";
import { script } from "../../../journeys/support/programs";
import { serve } from "../../../journeys/support/site";
import type { Rig } from "../../support/rig";
import { site } from "../../support/site";
import { type Cuts, KB, times } from "../limit";
import { onlySession } from "./sessions";

/** Opens the page in the browser, and gives what each of the calls after that gave too. */
async function visit(rig: Rig, url: string, ...calls: object[]) {
  await rig.reins("browser", "enable");
  const steps = script({ tool: "browser_navigate", args: { url } }, ...calls, { text: "Done" });
  await rig.reins("run", "--harness", "reins", "--access", "full", "--approve", "yes", steps);
  return rig.texts(await onlySession(rig), "tool");
}

const browse = async (rig: Rig, html: (path: string) => string, ...calls: object[]) =>
  visit(rig, await site("text/html", ({ url }) => [html(`${url}`)]), ...calls);

/** The last call took this long, and at most what a browser needs to start on top of it. */
async function expectWait(rig: Rig, seconds: number) {
  const call = (await rig.page(await onlySession(rig))).items.findLast(({ item }) => item.kind.type === "tool")?.item;
  const taken = ((call?.ended_at ?? 0) - (call?.started_at ?? 0)) / 1000;
  expect(taken).toBeGreaterThan(seconds - 0.5);
  expect(taken).toBeLessThan(seconds + 10);
}

export const BROWSER: Cuts = {
  async "a web page to 20,000 lines, in parts of 12 KB"(rig) {
    const html = () => times(21_000, (index) => `<hr aria-label="n${index}">`).join("");
    const [first = "", last] = await browse(rig, html, { tool: "browser_snapshot", args: { part: 31 } });
    expect(first).toContain("Part 1 of 31.");
    expect(first.length).toBeLessThan(12 * KB);
    // The notice is the last of the 20,000.
    expect(last).toContain('"n19998"\n(The rest of the page is left out.)');
  },

  async "a web page to 16 frames"(rig) {
    const frames = times(20, (index) => `<iframe src="/${index}"></iframe>`).join("");
    const [page = ""] = await browse(rig, (path) => (path === "/" ? frames : "<h1>Walrus</h1>"));
    expect(page.match(/Walrus/g), page).toHaveLength(16);
  },

  async "the browser to 8 tabs"(rig) {
    // Each pop-up has a button that opens the next, and says how many came before it.
    const html = (path: string) => {
      const depth = Number(path.slice(1));
      return `<h1>Tab ${depth + 1}</h1><button onclick="window.open('/${depth + 1}')">Next</button>`;
    };
    const clicks = times(8, (index) => ({ tool: "browser_click", args: { ref: `e${index + 1}` } }));
    const pages = await browse(rig, html, ...clicks);
    expect(pages.map((page) => page.match(/Tab (\d+)/)?.[1]).join(""), pages.join("\n")).toBe("123456788");
  },

  async "the wait for a page that loads for ever to 15 s"(rig) {
    const url = await serve((_, response) => {
      response.setHeader("content-type", "text/html");
      response.write("<h1>Walrus</h1>");
    });
    const [page] = await visit(rig, url);
    expect(page).toContain("still loading after 15 s");
    expect(page).toContain("Walrus");
    await expectWait(rig, 15);
  },

  async "the wait for a page that hangs to 45 s"(rig) {
    // A request that blocks the page, and is never answered.
    const hang = "const request = new XMLHttpRequest(); request.open('GET', '/never', false); request.send()";
    const url = await serve((request, response) => {
      if (request.url !== "/never")
        response.setHeader("content-type", "text/html").end(`<button onclick="${hang}">Go</button>`);
    });
    const [, clicked] = await visit(rig, url, { tool: "browser_click", args: { ref: "e1" } });
    expect(clicked).toContain("the browser was closed");
    await expectWait(rig, 45);
  },
};
