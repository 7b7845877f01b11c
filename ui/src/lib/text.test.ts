import { expect, test } from "vitest";
import { plainOutput, revealHidden } from "./text";

test("output loses its colours, titles, links and bells", () => {
  expect(plainOutput("\x1b[1;31mred\x1b[0m \x1b]0;title\x07\x1b]8;;http://a\x1b\\link\x1b]8;;\x1b\\\x07\n")).toBe(
    "red link",
  );
});

test("a line that was redrawn shows its last state", () => {
  expect(plainOutput("10%\r50%\r100%\r\ndone\r\n")).toBe("100%\ndone");
});

test("a command cannot hide or reorder its text", () => {
  expect(revealHidden("ls\r\u202erm\t中文\n")).toBe("ls\\u{d}\\u{202e}rm\t中文\n");
});
