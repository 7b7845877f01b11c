import { expect, test } from "vitest";
import { arrange, insert, isLayout, type Layout, move, remove, resize, topCorner } from "./layout";

/** Each pane's left, top, width and height. */
const boxes = (layout: Layout) =>
  Object.fromEntries(arrange(layout).panes.map(({ pane, box }) => [pane, Object.values(box).map(Math.round)]));

const two = insert("a", "a", "right", "b");
const columns = insert(two, "b", "right", "c");
const stacked = insert(two, "b", "bottom", "c");

test("three columns are thirds", () => {
  expect(boxes(columns)).toEqual({ a: [0, 0, 33, 100], b: [33, 0, 33, 100], c: [67, 0, 33, 100] });
});

test("splitting down keeps the widths that the user chose", () => {
  expect(boxes(insert(resize(two, [], 30), "b", "bottom", "c"))).toEqual({
    a: [0, 0, 30, 100],
    b: [30, 0, 70, 50],
    c: [30, 50, 70, 50],
  });
});

test("a share stays between a quarter and three quarters", () => {
  expect(boxes(resize(stacked, [1], 99)).c).toEqual([50, 75, 50, 25]);
  expect(boxes(resize(stacked, [], -4)).a).toEqual([0, 0, 25, 100]);
});

test("a closed pane's room is shared out, and the last pane stays", () => {
  expect(remove(columns, "c")).toEqual(two);
  expect(remove(two, "a")).toBe("b");
  expect(remove("a", "a")).toBe("a");
});

test("a pane moves beside another, or changes places with it", () => {
  expect(move(columns, "c", "b", "bottom")).toEqual(stacked);
  expect(boxes(move(stacked, "a", "c", "centre"))).toEqual({
    c: [0, 0, 50, 100],
    b: [50, 0, 50, 50],
    a: [50, 50, 50, 50],
  });
  expect(move(two, "a", "a", "left")).toBe(two);
});

test("the top corners are found", () => {
  expect([topCorner(stacked, "left"), topCorner(stacked, "right")]).toEqual(["a", "b"]);
});

test("a saved layout is checked", () => {
  expect(isLayout(JSON.parse(JSON.stringify(insert(columns, "c", "right", "d"))))).toBe(true);
  const damaged = [
    null,
    3,
    {},
    { direction: "row", share: 0, children: ["a", "b"] },
    { direction: "row", share: 50, children: ["a"] },
  ];
  expect(damaged.filter(isLayout)).toEqual([]);
});
