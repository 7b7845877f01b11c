import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { FakeChat } from "./support/chat";
import { findChromium } from "./support/chromium";
import { test } from "./support/journey";
import { script } from "./support/programs";
import { stepsOf } from "./support/runs";
import { button, countOf, textOf } from "./support/workbench";

const pageSaying = (words: string) => `<!doctype html><title>Corner shop</title><h1>${words}</h1>\n`;

/** Serves the file as it is at each request, and keeps what it served. */
async function serveFile(file: string) {
  const served: string[] = [];
  const server = createServer((request, response) => {
    const page = readFileSync(file, "utf8");
    if (request.url === "/") served.push(page);
    response.setHeader("Content-Type", "text/html; charset=utf-8").end(page);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { site: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, served };
}

const workflow = (site: string) => `
[[step]]
id = "edit"
harness = "pi"
prompt = '''${script(
  { write: { path: "index.html", content: pageSaying("Open on Sundays") } },
  { tool: "browser_navigate", args: { url: `${site}/` } },
  { tool: "browser_screenshot", args: {} },
  { text: "The page shows the new hours." },
)}'''

[[step]]
id = "gate"
needs = ["edit"]
gate = ["grep 'Open on Sundays' index.html"]
`;

test("a schedule has Pi change a page and check it, with only its owner's approvals from a chat", async ({ begin }) => {
  const chat = await FakeChat.start("feishu");
  onTestFinished(() => chat.close());
  let [clock, index, code] = ["", "", ""];
  let served: string[] = [];
  const { lab, ui } = await begin("pi", async (lab) => {
    const { root, project, env } = lab.facts;
    [clock, index] = [join(root, "clock"), join(project, "index.html")];
    writeFileSync(clock, "2030-01-01T08:59:00Z");
    writeFileSync(index, pageSaying("Closed on Sundays"));
    Object.assign(env, { REINS_TEST_CLOCK: clock, TZ: "UTC", FEISHU_SECRET: chat.secret });
    const server = await serveFile(index);
    served = server.served;
    mkdirSync(join(`${env.REINS_HOME}`, "workflows"), { recursive: true });
    writeFileSync(join(`${env.REINS_HOME}`, "workflows/opening-hours.toml"), workflow(server.site));
    writeFileSync(lab.settingsFile, `[browser]\nenabled = true\npath = ${JSON.stringify(findChromium())}\n`, {
      flag: "a",
    });
    const account = ["--app-id", chat.appId, "--secret-env", "FEISHU_SECRET", "--base-url", chat.url];
    await lab.reins("bot", "add", "shop", "--service", "feishu", ...account);
    ({ code } = JSON.parse(await lab.reins("--json", "bot", "pair", "shop", "--owner")));
    await lab.reins("cron", "add", "daily 09:00", "--name", "Hours", "--workflow", "opening-hours");
  });
  const history = async () => JSON.parse(await lab.reins("--json", "cron", "history", "Hours"));
  const allowOf = ({ buttons }: { buttons: { label: string; value: string }[] }) =>
    buttons.find(({ label }) => label === "Allow")?.value ?? "";

  await chat.say("oc_shop", "ou_owner", `/pair ${code}`);
  await chat.until("You are paired");
  expect(await history()).toEqual([]);
  writeFileSync(clock, "2030-01-01T09:00:00Z");

  // No access was chosen, so even the edit waits.
  const allowEdit = allowOf(await chat.until(/Approval needed.*index\.html/s));
  await chat.click("oc_shop", "ou_stranger", allowEdit);
  await chat.say("oc_shop", "ou_stranger", allowEdit);
  // Those get no reply. Events are heard in order, so this one's shows that they have been.
  await chat.say("oc_stranger", "ou_stranger", "Hello?");
  await chat.until("only paired people");
  await ui.sessions.filter({ hasText: "Waiting" }).click();
  const { root, request } = ui.pane();
  await stepsOf(root).toEqual(["waiting", "pending"]);
  await textOf(request).toContain("index.html");
  expect(readFileSync(index, "utf8")).toContain("Closed");

  await chat.say("oc_shop", "ou_owner", allowEdit);
  const allowSite = allowOf(await chat.until(/Approval needed.*browser: http:\/\/127\.0\.0\.1/s));
  expect(served).toEqual([]);
  await chat.click("oc_shop", "ou_owner", allowSite);

  await stepsOf(root).toEqual(["passed", "passed"]);
  await textOf(root.getByTestId("run").getByRole("status")).toBe("Passed");
  await expect.poll(history).toMatchObject([{ status: "completed" }]);
  // A stranger's answer, had it counted, would have made the owner's too late.
  const taken = async () => (await chat.sent()).flatMap(({ text }) => text.match(/^Allowed: (\w+)/)?.[1] ?? []);
  await expect.poll(taken).toEqual([allowEdit, allowSite].map((answer) => answer.replace("/allow ", "")));
  expect(served).toEqual([pageSaying("Open on Sundays")]);
  const heardByModel = await (await fetch(`${lab.facts.env.MODEL_URL}/requests`)).text();
  expect(heardByModel).toContain('heading \\"Open on Sundays\\"');

  await button(root, /^Prompt edit/).click();
  await button(root, "Open its session").click();
  await textOf(ui.pane(1).messages).toContain("The page shows the new hours.");
  await countOf(ui.pane(1).timeline.locator("img")).toBe(1);
});
