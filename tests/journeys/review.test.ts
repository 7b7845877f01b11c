import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect } from "vitest";
import { axeFaults } from "./support/audit";
import { code, makeChanges, modules, writeFiles } from "./support/changes";
import { test } from "./support/journey";
import { script } from "./support/programs";
import { button, countOf, textOf } from "./support/workbench";

const DOT = Buffer.from("R0lGODlhAQABAIAAAAAAAP///ywAAAAAAQABAAACAkQBADs=", "base64");

function reviewIn(page: Page) {
  const root = page.getByTestId("review");
  const diff = root.getByRole("application", { name: "Changes" });
  const focused = () => diff.and(page.locator(":focus")).waitFor();
  return {
    root,
    diff,
    focused,
    summary: root.getByTestId("review-summary"),
    added: diff.locator('[data-change="+"]'),
    current: root.getByRole("option", { selected: true }),
    async press(...keys: string[]) {
      await focused();
      for (const key of keys) await page.keyboard.press(key);
    },
  };
}

test("hunks are kept, reverted and commented on from the keyboard", async ({ begin }) => {
  const { lab, ui } = await begin("reins");
  const { page } = ui;
  const { project } = lab.facts;
  const cart = () => readFileSync(join(project, "cart.ts"), "utf8");
  const original = code(40, false);
  const edited = original.replace("euros(2,", "cents(2,").replace("euros(30,", "pence(30,");
  writeFiles(project, { "cart.ts": original });
  writeFiles(lab.facts.root, { "next/cart.ts": edited, "next/.env": "KEY=hidden", "next/dot.gif": DOT });
  await lab.reins(
    "run",
    "--harness",
    "reins",
    "--access",
    "full",
    script({ shell: `cp -R '${lab.facts.root}/next/.' .` }),
  );
  await ui.sessions.click();
  await ui.pane().turnIs("completed");
  const { root, diff, summary, added, current, press, focused } = reviewIn(page);
  const states = () =>
    expect.poll(() => diff.getByTestId("review-hunk").evaluateAll((all) => all.map(({ dataset }) => dataset.state)));
  async function comment(text: string) {
    await press("c");
    await root.locator("textarea:focus").fill(text);
    await page.keyboard.press("Enter");
    await focused();
  }

  await page.keyboard.press("Control+Shift+D");
  await textOf(summary).toBe("3 files+3−2");
  await textOf(added.locator(".changed")).toBe("cents\npence");
  await added.locator(".syntax-keyword").first().waitFor();
  await diff.getByRole("img", { name: "After" }).waitFor();
  await textOf(diff).not.toContain("hidden");
  await press("Enter");
  await textOf(added).toContain("KEY=hidden");
  await comment("Rotate this");
  await countOf(button(diff, "Revert the file")).toBe(0);
  await diff.getByTestId("review-file").first().hover();
  await countOf(button(diff, "Revert the file")).toBe(1);

  await press("n", "y");
  await states().toEqual(["open", "kept", "open"]);
  await press("r");
  await button(root, "Show 1 kept file").waitFor();
  expect(cart()).toBe(original.replace("euros(2,", "cents(2,"));
  await textOf(root.getByRole("status")).toContain("Reverted a hunk of cart.ts");
  await press("u");
  await textOf(root.getByRole("status")).toContain("Taken back");
  await textOf(current).toContain("cart.ts");
  expect(cart()).toBe(edited);

  await press("s", "ArrowDown", "Shift+ArrowDown");
  await comment("Why pence?");
  expect(await axeFaults(page)).toEqual([]);
  writeFiles(project, { "cart.ts": edited.replace("pence", "mine") });
  await press("r");
  const refusal = page.getByRole("alert").filter({ hasText: "cart.ts has changed there since" });
  await refusal.waitFor();
  expect(cart()).toContain("mine(30,");
  await button(refusal.locator(".."), "Close").click();

  await ui.pane().send(script({ shell: "echo more > notes.txt" }));
  await textOf(summary).toContain("4 files");
  await page.keyboard.press("Control+Shift+E");
  await page.getByRole("tab", { name: "Review" }).click();
  await button(root, "Add 2 comments to the prompt").click();
  await textOf(page.getByTestId("draft-chip")).toMatch(/2.review.comments/);
  await countOf(root.getByTestId("review-comment")).toBe(0);
  const quote = edited.split("\n").slice(30, 32).join("\n");
  expect(await page.getByTestId("draft-chip").getAttribute("title")).toBe(
    `Please address these review comments.\n\n.env:1\nRotate this\n\ncart.ts:31-32\n\`\`\`\n${quote}\n\`\`\`\nWhy pence?`,
  );
});

test("5,000 files and a diff of 50,000 lines put only what is in view in the page", async ({ begin }) => {
  const { lab, ui } = await begin("bad");
  const { page } = ui;
  const files = (changed: boolean) => ({ ...modules(4999, changed), "zoo.ts": code(50_000, changed) });
  makeChanges(lab, lab.facts.project, files(false), files(true));
  await ui.openProject(lab.facts.project);
  const { root, diff, summary, added, current, press } = reviewIn(page);
  const isBounded = async () => expect(await root.locator("*").count()).toBeLessThan(2500);

  await page.keyboard.press("Control+Shift+D");
  await textOf(summary).toBe("5000 files+34998−34998");
  await textOf(added).toContain("item0000_2 = cents");
  await isBounded();
  await press("y");
  await textOf(current).toContain("item0001.ts");
  await press("p");
  await textOf(added).toContain("price2 = cents");
  await diff.evaluate((element) => element.scrollTo(0, element.scrollHeight));
  await textOf(added).toContain("price50000 = cents");
  await isBounded();
});

test("a worktree's review names what a merge would take from outside the project's folder", async ({ begin }) => {
  const { lab, ui } = await begin("reins");
  const { project, env } = lab.facts;
  writeFiles(project, { "package-lock.json": "{}", "web/cart.ts": "one\n" });
  execFileSync("sh", ["-ec", "git init -q; git add -A; git commit -qm Begin"], { cwd: project, env });
  const work = script({ shell: "echo two | tee -a cart.ts >> ../package-lock.json" });
  await lab.reins("run", "--harness", "reins", "--access", "full", "--worktree", "--cwd", "web", work);
  await ui.sessions.click();
  await ui.pane().turnIs("completed");
  await ui.page.keyboard.press("Control+Shift+D");
  const { root, added } = reviewIn(ui.page);
  await countOf(added).toBe(1);
  await textOf(root.getByRole("note")).toBe(
    "A merge also takes 1 file changed outside the project's folder: package-lock.json",
  );
  expect(await axeFaults(ui.page)).toEqual([]);
});
