import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { expect } from "vitest";
import { draftOf, savedView } from "./support/drafts";
import { test } from "./support/journey";
import { script } from "./support/programs";
import { button, countOf, type Pane, textOf } from "./support/workbench";

const PICTURE = readFileSync(join(import.meta.dirname, "../../icons/32x32.png"));

/** A small file whose header claims 400 megapixels. */
function vastPicture(): Buffer {
  const png = Buffer.from(PICTURE);
  png.writeUInt32BE(20_000, 16);
  png.writeUInt32BE(20_000, 20);
  png.writeUInt32BE(crc32(png.subarray(12, 29)), 29);
  return png;
}

/** Pastes or drops a file: the picture, or with a size that many zeros. */
const handOver = (pane: Pane, how: "paste" | "drop", name: string, type: string, size = 0) =>
  pane.prompt.evaluate(
    (field, { how, name, type, size, bytes }) => {
      const data = new DataTransfer();
      data.items.add(new File([size ? new Uint8Array(size) : new Uint8Array(bytes)], name, { type }));
      const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
      field.dispatchEvent(how === "paste" ? new ClipboardEvent(how, init) : new DragEvent(how, init));
    },
    { how, name, type, size, bytes: [...PICTURE] },
  );

test("Enter sends, but not with Shift or from an input method; Up recalls; a draft is set aside", async ({ begin }) => {
  const { lab, ui } = await begin("bad");
  const { keyboard } = ui.page;
  await ui.openProject(lab.facts.project);
  const pane = ui.pane();
  await button(pane.root, /^Harness: /).waitFor();

  const inputMethod = await ui.page.context().newCDPSession(ui.page);
  for (const text of ["n", "ni", "nihao"])
    await inputMethod.send("Input.imeSetComposition", { text, selectionStart: text.length, selectionEnd: text.length });
  await pane.prompt.dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await keyboard.insertText("你好");
  await pane.prompt.dispatchEvent("keydown", { key: "Enter", keyCode: 229 });
  await keyboard.press("Shift+Enter");
  await keyboard.type(`"it's" --so`);
  await keyboard.press("Enter");
  await textOf(pane.messages).toContain("heard");
  await textOf(pane.root.getByTestId("item-prompt")).toBe(`你好\n"it's" --so`);
  await pane.turnIs("completed");
  await pane.send("second");

  await pane.prompt.press("ArrowUp");
  await draftOf(pane).toBe("second");
  await keyboard.press("ArrowUp");
  await draftOf(pane).toContain("你好");
  await keyboard.press("ArrowDown");
  await keyboard.type("!");
  await keyboard.press("ArrowUp");
  await draftOf(pane).toBe("second!");

  await keyboard.press("Control+s");
  await draftOf(pane).toBe("");
  await keyboard.type("another");
  await button(pane.root, "1 draft set aside").click();
  await ui.page.getByRole("menuitem", { name: "second!" }).click();
  await draftOf(pane).toBe("second!");
  await pane.prompt.fill("");
  await keyboard.press("Control+s");
  await draftOf(pane).toBe("another");

  await button(pane.root, "Quote the reply").last().click();
  await textOf(pane.root.getByTestId("draft-chip")).toMatch(/heard:\ssecond/);
  await pane.root.getByTestId("draft-chip").click();
  await textOf(pane.root.locator("[data-tinted]")).toContain("heard: second");
  await keyboard.type("why?");
  await keyboard.press("Enter");
  await textOf(pane.messages.last()).toMatch(/heard: another\s+heard: second\s*why\?/);
});

test("a file is a chip, a long paste an attachment, and both outlive a kill", async ({ begin }) => {
  const { lab, ui } = await begin("bad");
  const { page } = ui;
  const { keyboard } = page;
  mkdirSync(join(lab.facts.project, "src"));
  for (const name of ["parse tree.ts", "main.ts"]) writeFileSync(join(lab.facts.project, "src", name), "");
  await ui.openProject(lab.facts.project);
  const pane = ui.pane();
  const chips = pane.root.getByTestId("draft-chip");

  await button(pane.root, "Add to the prompt").click();
  await page.getByRole("menuitem", { name: "Mention a file" }).click();
  await page.getByRole("menu").waitFor({ state: "detached" });
  await keyboard.type("prs");
  await textOf(page.getByRole("option")).toMatch(/^parse tree\.ts\s+src$/);
  // The Enter comes before the answer for these letters.
  await keyboard.type("tr\n");
  await countOf(chips).toBe(1);

  for (const key of ["Backspace", "Backspace"]) await keyboard.press(key);
  await draftOf(pane).toBe("");
  await keyboard.press("Control+z");
  await countOf(chips).toBe(1);
  await keyboard.press("Control+Shift+z");
  await countOf(chips).toBe(0);
  for (const key of ["Control+z", "Control+a", "Control+x", "Control+v", "ArrowLeft", "ArrowLeft"])
    await keyboard.press(key);
  await keyboard.type("read ");
  await countOf(chips).toBe(1);
  await keyboard.press("End");

  await page.context().grantPermissions(["clipboard-write"]);
  await page.evaluate(() => navigator.clipboard.writeText(`build log\n${"0123456\n".repeat(4096)}the end`));
  await keyboard.press("Control+Shift+v");
  await draftOf(pane).toContain("the end");
  await keyboard.press("Control+z");
  await keyboard.press("Control+v");
  await button(pane.root, /^Pasted text: build log/).click();
  await expect.poll(() => ui.dialog.getByRole("textbox").inputValue()).toMatch(/the end$/);
  await keyboard.press("Escape");
  await savedView(ui.page).toContain(String.raw`\"pastes\":[{`);

  await lab.kill();
  await lab.serve();
  await page.goto(lab.url);
  await countOf(chips).toBe(1);
  await button(pane.root, "Send").click();
  await textOf(pane.messages).toMatch(/heard: read @"src\/parse tree\.ts".*build log.*the end/s);
});

test("our commands change the session, and never reach the harness", async ({ begin }) => {
  const { lab, ui } = await begin("bad");
  const { keyboard } = ui.page;
  await ui.openProject(lab.facts.project);
  const pane = ui.pane();
  await pane.send("hello");

  await pane.prompt.fill("/ren");
  await keyboard.press("Enter");
  await keyboard.type("A better name");
  await keyboard.press("Enter");
  await textOf(pane.title).toContain("A better name");
  await keyboard.type("/access full");
  await keyboard.press("Enter");
  await button(pane.root, "Access: Full access").waitFor();
  await textOf(pane.root.getByTestId("item-prompt")).toBe("hello");
  await keyboard.type("/new");
  await keyboard.press("Enter");
  await textOf(pane.title).toBe("New session");
});

test("images are attached or refused by name, and a running turn is steered", async ({ begin }) => {
  const { lab, ui } = await begin("claude");
  const { page } = ui;
  await ui.openProject(lab.facts.project);
  const pane = ui.pane();
  const refusal = pane.root.getByRole("alert");

  await pane.prompt.fill("/compac");
  await page.getByRole("option", { name: /^\/compact/ }).waitFor();
  await pane.prompt.press("Tab");
  await textOf(pane.root.getByTestId("draft-chip")).toContain("/compact");

  await button(pane.root, /^Model: /).click();
  await page.getByRole("combobox").fill("my-own-model");
  await page.keyboard.press("Enter");
  await pane.choose("Access", "Allow edits");

  await pane.prompt.fill("my words");
  await handOver(pane, "paste", "pasted.png", "image/png");
  await button(pane.root, "Remove pasted.png").click();
  await handOver(pane, "drop", "report.pdf", "application/pdf");
  await textOf(refusal).toContain("report.pdf was not attached: it is not an image");
  await handOver(pane, "drop", "huge.png", "image/png", 25_000_001);
  await textOf(refusal).toContain("huge.png was not attached: it is over 25 MB");
  await pane.root.locator("input[type=file]").setInputFiles([
    { name: "notes.png", mimeType: "image/png", buffer: Buffer.from("not a picture") },
    { name: "vast.png", mimeType: "image/png", buffer: vastPicture() },
    { name: "logo.png", mimeType: "image/png", buffer: PICTURE },
  ]);
  await textOf(refusal).toMatch(/notes\.png was not attached.*vast\.png was not attached.*100 megapixels/);
  await countOf(button(pane.root, /^Remove /)).toBe(1);
  await draftOf(pane).toBe("my words");

  await pane.send(script({ shell: "touch first.txt && node -v" }, { text: "unsteered" }));
  await countOf(pane.root.getByTestId("item-prompt").locator("img")).toBe(1);
  await countOf(button(pane.root, /^(Model: my-own-model|Access: Allow edits)$/)).toBe(2);
  await pane.request.waitFor();
  await pane.prompt.fill("and be brief");
  await button(pane.root, "Queue").waitFor();
  await page.keyboard.down("Control");
  await button(pane.root, "Steer").waitFor();
  await page.keyboard.press("Enter");
  await page.keyboard.up("Control");
  await draftOf(pane).toBe("");
  await button(pane.request, "Allow once").click();
  await textOf(pane.root.getByTestId("item-prompt").last()).toBe("Added during the turnand be brief");
  await pane.turnIs("completed");
  await pane.root.getByRole("img", { name: /% of context used/ }).waitFor();
});
