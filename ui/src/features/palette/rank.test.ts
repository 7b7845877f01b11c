import { expect, test } from "vitest";
import { rank } from "./rank";

const NAMES = [
  ["Show or hide the sidebar", "显示或隐藏侧边栏"],
  ["Split right", "向右拆分"],
  ["Right panel", "右侧面板"],
];
const found = (query: string) => rank(NAMES, query, (names) => names).map(([english]) => english);

test("the start of a name comes before a word inside one", () => {
  expect(found("RIGHT")).toEqual(["Right panel", "Split right"]);
});

test("words match in any order, and so do initials and Chinese", () => {
  expect([found("side hide"), found("sr"), found("拆分"), found("(")]).toEqual([
    ["Show or hide the sidebar"],
    ["Split right"],
    ["Split right"],
    [],
  ]);
});
