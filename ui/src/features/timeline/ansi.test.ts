import { expect, test } from "vitest";
import { styledOutput } from "./ansi";

const colours = (output: string) => styledOutput(output).map(({ text, style }) => [text, style.color]);

test("a colour lasts across lines until it is reset", () => {
  expect(colours("a\x1b[1;31mb\nc\x1b[md\n")).toEqual([
    ["a", undefined],
    ["b\nc", "var(--danger)"],
    ["d", undefined],
  ]);
});

test.each([
  ["97", "ink"],
  ["30", "faint"],
  ["38;5;46", "success"],
  ["38;2;0;0;40", "link"],
  ["38:2::255:255:0", "warning"],
  ["38;2;255;255;255", "ink"],
])("the colour %s becomes the theme's %s", (code, token) => {
  expect(colours(`\x1b[${code}mx`)).toEqual([["x", `var(--${token})`]]);
});

test("other escapes are dropped, text cannot be hidden, and a redrawn line shows its last state", () => {
  const output = "\x1b]0;title\x07\x1b[2J\x1b(B\x1b]8;;https://example.com\x1b\\\x1b[8mlink\r\n10%\r\x1b[K99%\r\x1b[K";
  expect(styledOutput(output)).toEqual([{ text: "link\n99%", style: {} }]);
});
