import { expect, test } from "vitest";
import { item, turn } from "@/features/session/samples";
import type { Item, ItemKind, ToolAction } from "@/kernel";
import { buildRows, keysAround, type Window } from "./rows";

const tool = (action: ToolAction): ItemKind => ({
  type: "tool",
  call: { action, name: "", target: "", input: null, changes: [], exit_code: null, background: false },
});
const subagent = tool("subagent");
const call = (id: number, fields: Partial<Item> = {}) => item(id, { kind: tool("read"), ...fields });

function outline(items: Item[], opened: string[] = [], window: Partial<Window> = {}) {
  const toggled = new Map(opened.map((key) => [key, true]));
  const rows = buildRows({ items, turns: [turn(1)], olderBefore: null, newerFrom: null, ...window }, toggled);
  return rows.map((row) => "-".repeat(row.depth) + row.key).join(", ");
}

test("each turn ends after its items, even one that has none", () => {
  expect(outline([item(1), item(2, { turn: 3 })], [], { turns: [1, 2, 3].map(turn) })).toBe(
    "item 1, turn 1, turn 2, item 2, turn 3",
  );
});

test("a turn that goes on past the window has no end yet", () => {
  const window = { turns: [1, 2, 3, 9].map(turn), olderBefore: 5, newerFrom: 7 };
  expect(outline([item(5, { turn: 2 }), item(6, { turn: 3 })], [], window)).toBe("item 5, turn 2, item 6");
});

test("a running subagent's items hang under it, wherever they arrived", () => {
  const items = [item(1, { kind: subagent }), item(2), item(3, { parent: 1, kind: subagent }), item(4, { parent: 3 })];
  expect(outline(items)).toBe("item 1, -item 3, --item 4, item 2, turn 1");
});

test("a finished subagent is folded until the user opens it", () => {
  const items = [item(1, { kind: subagent, status: "completed" }), item(2, { parent: 1 })];
  expect(outline(items)).toBe("item 1, turn 1");
  expect(outline(items, ["item 1"])).toBe("item 1, -item 2, turn 1");
});

test("an item whose parent is not loaded is still shown", () => {
  expect(outline([item(9, { parent: 2 })])).toBe("item 9, turn 1");
});

test("neighbouring calls fold into a run with the thoughts between them, and a lone call does not", () => {
  const items = [call(1), item(2, { kind: { type: "reasoning" } }), call(3), item(4), call(5)];
  expect(outline(items)).toBe("run 1, item 4, item 5, turn 1");
  expect(outline(items, ["run 1"])).toBe("run 1, -item 1, -item 2, -item 3, item 4, item 5, turn 1");
});

test("a call that is open stays in sight when it becomes part of a run", () => {
  expect(outline([call(1), call(2)], ["item 1"])).toBe("run 1, -item 1, -item 2, turn 1");
});

test("undone turns fold into one marker, which opens from any of them", () => {
  const undone = (number: number) => ({ ...turn(number), undone: { files: true, conversation: true } });
  const window = { turns: [turn(1), undone(2), undone(3), turn(4)] };
  const items = [1, 2, 3, 4].map((id) => item(id, { turn: id }));
  expect(outline(items, [], window)).toBe("item 1, turn 1, undone 2, item 4, turn 4");
  expect(outline(items, ["undone 3"], window)).toBe(
    "item 1, turn 1, undone 2, -item 2, -turn 2, -item 3, -turn 3, item 4, turn 4",
  );
});

test("a delegate stands in the turn that began it, or after it if the user did, and then no undo hides it", () => {
  const delegates = [
    { member: 1, turn: 0, direct: true, at: 1 },
    { member: 2, turn: 1, direct: false, at: 15 },
    { member: 3, turn: 1, direct: true, at: 15 },
  ];
  const keys = (items: Item[], turns: Window["turns"]) =>
    buildRows({ items, turns, olderBefore: null, newerFrom: null }, new Map(), delegates).map(({ key }) => key);
  expect(keys([], [])).toEqual(["delegate 1"]);
  const items = [item(1, { started_at: 10 }), item(2, { started_at: 20 })];
  expect(keys(items, [turn(1)])).toEqual(["delegate 1", "item 1", "delegate 2", "item 2", "turn 1", "delegate 3"]);
  const undone = { ...turn(1), undone: { files: true, conversation: true } };
  expect(keys(items, [undone])).toEqual(["delegate 1", "undone 1", "delegate 3"]);
});

test("a very long run is divided", () => {
  const calls = Array.from({ length: 160 }, (_, index) => call(index + 1));
  expect(outline(calls)).toBe("run 1, run 100, run 150, turn 1");
});

test("an item is reached by opening its run and its subagents", () => {
  const items = [item(1, { kind: subagent, status: "completed" }), call(2, { parent: 1 }), call(3, { parent: 1 })];
  expect(outline(items, keysAround(items, 3))).toBe("item 1, -run 2, --item 2, --item 3, turn 1");
});
