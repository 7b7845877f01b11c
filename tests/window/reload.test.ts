import { expect } from "vitest";
import { test } from "./support/fixture";
import { cue } from "./support/model";
import { marked } from "./support/window";

declare const __TAURI_INTERNALS__: { invoke(command: string): Promise<unknown> };

const REQUEST = marked("request");
const MESSAGE = marked("item-message");
const COMPOSER = "//*[@data-composer]";

test("the window is reloaded with an approval waiting, and again in mid-stream", async ({ lab, launch }) => {
  const { app, window } = await launch();
  const pane = window.pane(0);
  const words = Array.from({ length: 200 }, (_, index) => `w${index}`).join(" ");
  async function reload() {
    const origin = () => app.page.evaluate(() => performance.timeOrigin);
    const before = await origin();
    await app.page.evaluate(() => void setTimeout(() => location.reload()));
    await expect.poll(origin).not.toBe(before);
  }
  await window.openProject(lab.facts.project);
  await cue(lab, "Count", { write: { path: "a.txt", content: "a" } }, { text: words, delay_ms: 10, hold: true });
  await pane.choose("Harness", "Codex");
  await pane.send("Count");
  await app.page.type(COMPOSER, "unsent");
  await pane.shows(REQUEST, "a.txt");
  const saved = () => app.page.evaluate(() => __TAURI_INTERNALS__.invoke("view_state_get").then(JSON.stringify));
  await expect.poll(saved).toContain("unsent");

  await reload();
  await pane.press("Allow once");
  await pane.shows(MESSAGE, "w3");
  await reload();
  await pane.turnsAre("running");
  await pane.shows(MESSAGE, "w198");
  await fetch(`${lab.facts.env.MODEL_URL}/release`, { method: "POST" });
  await pane.turnsAre("completed");
  await pane.texts(MESSAGE).toEqual([words]);
  expect(await app.page.evaluate(() => document.querySelector("textarea")?.value)).toBe("unsent");

  // The page comes with the answers to its first calls. In a frame that runs no script, they stay to be read.
  const written = await app.page.evaluate(async () => {
    const frame = Object.assign(document.createElement("iframe"), { sandbox: "allow-same-origin", src: "/" });
    await new Promise((loaded) => document.body.appendChild(frame).addEventListener("load", loaded));
    return frame.contentDocument?.getElementById("answers")?.textContent;
  });
  expect(JSON.parse(`${written}`)).toMatchObject([
    ["settings_get", {}, { settings: {} }],
    ["session_page", { before: null, limit: 80 }, { session: { turns: 1 } }],
    ["view_state_get", {}, expect.arrayContaining([["drafts", expect.stringContaining("unsent")]])],
  ]);
});
