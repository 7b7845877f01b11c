import { expect, test } from "vitest";
import { parseHunks } from "./hunks";

const read = (diff: string) => parseHunks(diff).map(({ kind, number, text }) => [kind, number, text]);

test("lines are numbered from their hunk's header", () => {
  expect(read("@@ -7,3 +9,2 @@ fn a\n same\n--- old\n+new\n-gone\n\\ No newline at end of file\n")).toEqual([
    ["context", 9, "same"],
    ["removed", 8, "-- old"],
    ["added", 10, "new"],
    ["removed", 9, "gone"],
  ]);
});

test("a bare hunk has no numbers, and a gap parts it from the one before", () => {
  expect(read("@@ -1 +1 @@\r\n+a\r\n@@\r\n+b")).toEqual([
    ["added", 1, "a"],
    ["gap", null, ""],
    ["added", null, "b"],
  ]);
  expect(read("")).toEqual([]);
});
