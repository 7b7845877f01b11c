import { expect, test } from "vitest";
import { item, turn } from "@/features/session/samples";
import type { Item, ItemKind } from "@/kernel";
import { buildRows, type Toggled } from "./rows";

const subagent: ItemKind = {
  type: "tool",
  call: { action: "subagent", name: "Task", target: "", input: null, changes: [], exit_code: null, background: false },
};

const outline = (items: Item[], turns = [1], toggled: Toggled = new Map()) =>
  buildRows(items, turns.map(turn), toggled).map((row) => (row.type === "item" ? "-".repeat(row.depth) : "") + row.key);

test("each turn ends after its items, even one that has none", () => {
  expect(outline([item(1), item(2, { turn: 3 })], [1, 2, 3])).toEqual([
    "item 1",
    "turn 1",
    "turn 2",
    "item 2",
    "turn 3",
  ]);
});

test("a running subagent's items hang under it, wherever they arrived", () => {
  const items = [item(1, { kind: subagent }), item(2), item(3, { parent: 1, kind: subagent }), item(4, { parent: 3 })];
  expect(outline(items)).toEqual(["item 1", "-item 3", "--item 4", "item 2", "turn 1"]);
});

test("a finished subagent is folded until the user opens it", () => {
  const items = [item(1, { kind: subagent, status: "completed" }), item(2, { parent: 1 })];
  expect(outline(items)).toEqual(["item 1", "turn 1"]);
  expect(outline(items, [1], new Map([[1, true]]))).toEqual(["item 1", "-item 2", "turn 1"]);
});

test("an item whose parent is not loaded is still shown", () => {
  expect(outline([item(9, { parent: 2 })])).toEqual(["item 9", "turn 1"]);
});
