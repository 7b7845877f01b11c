import { join } from "node:path";
import { type Browser, chromium } from "playwright-core";
import { test as base, expect } from "vitest";
import { findChromium } from "./chromium";
import { Lab } from "./programs";
import { Workbench } from "./workbench";

const RESULTS = join(import.meta.dirname, "../../results");

interface Fixtures {
  browser: Browser;
  /**
   * Opens the interface on a fresh home in which these harnesses are installed. `bad` is the misbehaving ACP
   * agent, which starts in no time. A function among them prepares the lab before the server starts.
   */
  begin(...parts: (string | ((lab: Lab) => Promise<void>))[]): Promise<{ lab: Lab; ui: Workbench }>;
}

/** Each journey also fails on an uncaught error, a breach of the content policy, or a request to another host. */
export const test = base.extend<Fixtures>({
  browser: [
    // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern
    async ({}, use) => {
      const browser = await chromium.launch({
        executablePath: findChromium(),
        args: ["--disable-gpu", "--disable-quic"],
      });
      await use(browser);
      await browser.close();
    },
    { scope: "worker" },
  ],

  async begin({ browser, task }, use) {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, locale: "en-US" });
    page.setDefaultTimeout(45_000);
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
    page.on("request", (request) => /^https?:\/\/(?!127\.0\.0\.1:)/.test(request.url()) && faults.push(request.url()));

    let lab: Lab | undefined;
    await use(async (...parts) => {
      const harnesses = parts.filter((part) => typeof part === "string");
      lab = await Lab.open(harnesses.filter((id) => id !== "bad"));
      if (harnesses.includes("bad")) await lab.reins("harness", "add", "bad", "--", ...lab.facts.badHarness);
      for (const part of parts) if (typeof part !== "string") await part(lab);
      await lab.serve();
      await page.goto(lab.url);
      return { lab, ui: new Workbench(page) };
    });

    try {
      if (task.result?.state === "fail")
        await page.screenshot({ path: join(RESULTS, `${task.name.replace(/\W+/g, "-")}.png`) });
    } finally {
      await page.close();
      await lab?.close();
    }
    expect(faults).toEqual([]);
  },
});
