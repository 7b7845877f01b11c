import { expect, test } from "vitest";
import { lex } from "./blocks";

const depthOf = (value: unknown): number =>
  typeof value === "object" && value ? 1 + Math.max(0, ...Object.values(value).map(depthOf)) : 0;

test.each([
  ["quotes", `${"> ".repeat(9000)}end`],
  ["lists", `${"- ".repeat(9000)}end`],
  ["emphases", `${"**".repeat(2000)}end${"**".repeat(2000)}`],
])("%s that nest too deep become plain text", (_, text) => {
  const tokens = lex(text);
  expect(depthOf(tokens)).toBeLessThan(200);
  expect(JSON.stringify(tokens)).toContain("end");
});
