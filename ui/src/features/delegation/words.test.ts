import { expect, test } from "vitest";
import type { Chip } from "@/kernel";
import { BLANK, readDelegation } from "./words";

const INSTALLED = [
  { id: "claude", name: "Claude Code" },
  { id: "pi", name: "Pi" },
];

function read(text: string) {
  const start = text.indexOf("#[Claude Code]");
  const chip: Chip = { start, end: start + 14, label: "Claude Code", source: { type: "harness", harness: "claude" } };
  return readDelegation({ text, chips: start < 0 ? [] : [chip] }, INSTALLED);
}

test("a harness is a word or a capsule, and the task keeps its lines", () => {
  expect(read("/delegate #PI  pi is 3\nor so")).toEqual({
    delegation: { ...BLANK, harness: "pi", task: "pi is 3\nor so" },
    clear: true,
  });
  expect(read("/delegate pi —reviewer #[Claude Code] --rounds=3 --model big 修复 --rounds 9")).toEqual({
    delegation: { harness: "pi", reviewer: "claude", rounds: 3, model: "big", task: "修复 --rounds 9" },
    clear: true,
  });
});

test("whatever is missing or misspelt is asked about, and no word is dropped", () => {
  const unclear = (text: string, rest: object) =>
    expect(read(text)).toEqual({ delegation: { ...BLANK, ...rest }, clear: false });
  unclear("/delegate", {});
  unclear("/delegate pi", { harness: "pi" });
  unclear("/delegate pie fix it", { task: "pie fix it" });
  unclear("/delegate pi --rounds many fix", { harness: "pi", task: "--rounds many fix" });
  unclear("/delegate pi --reviewer nobody fix", { harness: "pi", task: "--reviewer nobody fix" });
  unclear("/delegate pi #[Claude Code] fix", { harness: "pi", reviewer: "claude", task: "fix" });
});
