import { expect, onTestFinished } from "vitest";
import { axeFaults } from "./support/audit";
import { FakeChat } from "./support/chat";
import { test } from "./support/journey";
import { button, countOf, textOf } from "./support/workbench";

test("a bot is added, pairs a person and answers them", async ({ begin }) => {
  const chat = await FakeChat.start("feishu");
  onTestFinished(() => chat.close());
  const { lab, ui } = await begin("bad", async (lab) => {
    lab.facts.env.BOT_SECRET = chat.secret;
  });
  const { page, dialog } = ui;
  const field = (name: string) => dialog.getByRole("textbox", { name, exact: true });
  await ui.openProject(lab.facts.project);
  await button(page, "Automation").click();
  const main = page.getByRole("main", { name: "Automation" });
  await button(main.getByRole("navigation"), "Chat bots").click();
  await button(main, "Add a bot").click();
  await field("Name").fill("work");
  await field("App ID").fill(chat.appId);
  await field("Environment variable").fill("BOT_SECRET");
  await dialog.getByText("Other addresses").click();
  await field("Base URL").fill(chat.url);
  await button(dialog, "Save").click();
  const row = main.getByRole("listitem", { name: "work" });
  await textOf(row).toContain("Connected");

  await button(row, "Pair someone").click();
  await field("What to call them (optional)").fill("My phone");
  await button(dialog, "Make a code").click();
  await chat.say("chat", "owner", await dialog.locator("code").innerText());
  await chat.until("You are paired");
  await countOf(dialog).toBe(0);
  await textOf(row).toContain("My phone");
  expect(await axeFaults(page)).toEqual([]);
  await chat.say("chat", "owner", "hello");
  await chat.until("heard: ");

  await button(row, "Unpair My phone").click();
  await textOf(row).toContain("Nobody is paired yet");
});
