import { appendFileSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Page } from "playwright-core";
import { expect } from "vitest";
import { test } from "./support/journey";
import { script } from "./support/programs";
import { button, countOf, textOf } from "./support/workbench";

const fileText = (path: string) => expect.poll(() => readFileSync(path, "utf8"));
const themeOf = (page: Page) => expect.poll(() => page.locator("html").getAttribute("data-theme"));

/** As Vim and many other editors do. */
function saveByRename(path: string, text: string) {
  writeFileSync(`${path}~`, text);
  renameSync(`${path}~`, path);
}

async function choose(page: Page, setting: string, choice: string) {
  await button(page, new RegExp(`^${setting}: `)).click();
  await page.getByRole("menuitemradio", { name: new RegExp(`^(\\w\\w? )?${choice}`) }).click();
  await page.getByRole("menu").waitFor({ state: "detached" });
}

test("the page and the file follow each other, and a mistake keeps the last good settings", async ({ begin }) => {
  const { lab, ui } = await begin();
  const { page } = ui;
  const mine = '# Mine\nTheme = "dark"  # at night\ncolour = "teal"\n';
  await ui.openSettings("Appearance");
  saveByRename(lab.settingsFile, mine);
  await button(page, "Theme: Dark").waitFor();

  const sizes = () =>
    button(page, "General").evaluate((row) => [
      getComputedStyle(row).fontSize,
      row.querySelector("svg")?.getBoundingClientRect().width,
      row.clientHeight,
    ]);
  expect(await sizes()).toEqual(["14px", 16, 32]);
  await choose(page, "Text size", "20");
  await fileText(lab.settingsFile).toBe(`${mine}text_size = 20\n`);
  expect(await sizes()).toEqual(["20px", 16, 32]);

  const broken = `${mine}text_size = twelve\n`;
  saveByRename(lab.settingsFile, broken);
  await textOf(page.getByRole("alert")).toContain("mistake on line 4");
  await choose(page, "Theme", "Light");
  await textOf(page.getByRole("alert")).toContain("Reins has not changed it");
  await themeOf(page).toBe("dark");
  expect(readFileSync(lab.settingsFile, "utf8")).toBe(broken);

  await lab.kill();
  await lab.serve();
  const firstFrame = await (await page.goto(lab.url))?.text();
  expect(firstFrame).toContain('<html data-theme="dark"');
  await button(page.getByRole("alert"), "Show").click();
  await textOf(page.locator("[data-setting=file]")).toMatch(/settings\.toml.*Line 4/);
  expect(await sizes()).toEqual(["20px", 16, 32]);

  writeFileSync(lab.settingsFile, mine);
  await countOf(page.getByRole("alert")).toBe(0);
  await textOf(page.locator("[data-setting=file]")).toContain("Line 3colour is not a setting");
  await ui.openSettings("Appearance");
  await choose(page, "Theme", "Light");
  await choose(page, "Language", "简体中文");
  await fileText(lab.settingsFile).toBe(`${mine.replace("dark", "light")}language = "zh"\n`);
  await page.reload();
  await button(page, "设置").waitFor();
  await themeOf(page).toBe("light");

  // The kernel's own words follow the language, there and back.
  await button(page, "打开项目").click();
  await page.getByRole("textbox", { name: "文件夹路径" }).fill(join(lab.facts.root, "read me"));
  await button(ui.dialog, "打开").click();
  const error = ui.dialog.getByRole("alert");
  await textOf(error).toMatch(/文件夹 .*read me 不存在请检查路径/);
  await countOf(error.locator("[lang=en]")).toBe(0);
  writeFileSync(lab.settingsFile, 'language = "en"\n');
  await textOf(error.locator("[lang=en]")).toMatch(/read me.*\nCheck the path/);
});

test("search finds a row by pinyin, a password is refused, and the bundle holds no secret", async ({ begin }) => {
  const { lab, ui } = await begin("bad");
  const { page } = ui;
  await ui.openProject(lab.facts.project);
  await ui.pane().send("my private words die");
  await ui.pane().turnIs("failed");

  await page.keyboard.press("ControlOrMeta+,");
  const search = page.getByRole("combobox", { name: "Search settings" });
  await search.fill("qqqq");
  await textOf(ui.settings.getByRole("status")).toContain("No setting matches.");
  await search.fill("dailidizhi");
  await textOf(page.getByRole("option").first()).toContain("Proxy address");
  await search.press("Enter");
  await textOf(page.locator("[data-sought]")).toContain("Proxy address");
  await textOf(ui.settings.locator("[aria-current=page]")).toBe("Proxy");

  const address = page.getByRole("textbox", { name: "Proxy address" });
  await page.keyboard.type("http://me:planted@127.0.0.1:9\n");
  await textOf(ui.settings.getByRole("alert")).toContain("must not hold a password");
  expect(await address.inputValue()).toBe("http://me:planted@127.0.0.1:9");
  await countOf(page.locator("[data-sought]")).toBe(0);
  await address.fill("http://me@127.0.0.1:9");
  await page.keyboard.press("Escape");
  await fileText(lab.settingsFile).toContain('[proxy]\nurl = "http://me@127.0.0.1:9"\n');
  await countOf(ui.pane().prompt.and(page.locator(":focus"))).toBe(1);

  await ui.openSettings("General");
  await page.getByRole("switch", { name: "Notify when a turn ends" }).click();
  await fileText(lab.settingsFile).toContain("[notifications]\nfinished = false\n");

  appendFileSync(join(dirname(lab.settingsFile), "logs/2000-01-01.log"), "an old line: API_KEY=planted-key\n");
  await ui.openSettings("Diagnostics");
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Save…").click()]);
  const bundle = readFileSync(await download.path(), "utf8");
  expect(bundle).toMatch(/# Reins \d.*codex: not installed.*127\.0\.0\.1:9.*an old line/s);
  expect(bundle).not.toMatch(/planted|private words/);
});

test("a new session starts from the defaults, and its approval waits beneath the page", async ({ begin }) => {
  const { lab, ui } = await begin("codex", "bad");
  const { page } = ui;
  const pane = ui.pane();
  await ui.openProject(lab.facts.project);
  await ui.openSettings("Defaults");
  await choose(page, "Default harness", "bad");
  await button(page, /^Model for Codex: /).click();
  await page.getByRole("combobox", { name: "Search, or type a model id" }).fill("my-own-model");
  await page.keyboard.press("Enter");
  await fileText(lab.settingsFile).toContain('model = "my-own-model"');
  await button(page, "Back to the workbench").click();
  await button(pane.root, "Harness: bad").waitFor();

  await ui.openSettings("Defaults");
  await choose(page, "Default harness", "Codex");
  await choose(page, "Default access", "Read only");
  await button(page, "Back to the workbench").click();
  await button(pane.root, "Access: Read only").waitFor();
  await button(pane.root, "Model: my-own-model").waitFor();

  await pane.choose("Access", "Ask first");
  await pane.send(script({ text: "Wait", hold: true, shell: "touch made" }, { text: "Done" }));
  await textOf(pane.messages).toContain("Wait");
  await ui.openSettings("General");
  const editor = page.getByRole("textbox", { name: "Editor" });
  await editor.focus();
  await fetch(`${lab.facts.env.MODEL_URL}/release`, { method: "POST" });
  await pane.request.waitFor({ state: "attached" });
  // Slowly, so as to outlast the pause after which a card takes the focus.
  await page.keyboard.type("1111", { delay: 200 });
  expect(await editor.inputValue()).toBe("1111");
  await page.keyboard.press("Escape");
  await pane.request.waitFor();
});
