import { expect, test } from "vitest";
import { entriesOf, findSettings, loadPinyin } from "./search";

const entries = entriesOf([
  { id: "text.larger", label: (locale) => (locale === "zh" ? "放大文字" : "Larger text"), run() {} },
]);

test.each([
  ["THEME", "theme"],
  ["dark", "theme"],
  ["size text", "text_size"],
  ["主题", "theme"],
  ["zhuti", "theme"],
  ["zhu ti", "theme"],
  ["wzdx", "text_size"],
  ["dldz", "proxy_url"],
  ["zhanghao", "installed"],
  ["xiumian", "keep_awake"],
  ["no_proxy", "no_proxy"],
  ["fangda", "shortcut.text.larger"],
  ["(", undefined],
  [" ", undefined],
])("%j finds %s first", async (query, row) => {
  expect(findSettings(entries, query, await loadPinyin())[0]?.row).toBe(row);
});
