import { test } from "./support/journey";
import { script } from "./support/programs";
import { button, countOf, textOf } from "./support/workbench";

test("a failed turn offers the next step for its class", async ({ begin }) => {
  const { lab, ui } = await begin("codex");
  await ui.openProject(lab.facts.project);
  const pane = ui.pane();
  const end = pane.root.getByTestId("turn-end").last();
  const unauthorized = script({ status: 401, text: "bad key" });

  await pane.send(unauthorized);
  await textOf(end).toMatch(/Sign in needed.*codex login/s);
  await button(end, "Retry").click();
  await textOf(pane.root.getByTestId("item-prompt")).toBe(`${unauthorized}\n${unauthorized}`);
  await pane.turnIs("failed");
  await countOf(button(pane.root, "Retry")).toBe(1);

  await pane.send(script({ status: 400, text: "cannot take this" }));
  await textOf(end).toContain("rejected this conversation");
  await button(end, "New session").click();
  await textOf(pane.title).toBe("New session");
});

test("a harness that dies, says nothing or hangs never leaves the session stuck", async ({ begin }) => {
  const { lab, ui } = await begin("bad");
  await ui.openProject(lab.facts.project);
  const pane = ui.pane();
  const output = pane.root.getByTestId("output").last();

  await pane.send("die");
  await button(pane.root, "The harness’s last error output").click();
  await textOf(output).toContain("out of luck");

  await pane.send("silent");
  await button(pane.root, "The turn ended with no content").click();
  await textOf(output).toContain("the model said nothing");

  await pane.send("hang");
  await textOf(pane.messages.last()).toBe("hanging");
  await button(pane.root, "Stop").click();
  await pane.turnIs("cancelled");
  await textOf(pane.root.getByTestId("item-notice").last()).toContain("its process was ended");

  await pane.send("still there?");
  await textOf(pane.messages.last()).toContain("still there?");
});
