import { expect, test } from "vitest";
import { fromPairs, toPairs } from "./pairs";

test("a stored secret is kept until another is typed, which keeps its scheme", () => {
  const entries = [`Authorization: Bearer \${keyring:0f}`, "X-Origin: https://a.test:1"];
  const pairs = toPairs(entries, ": ");
  expect(pairs.map(({ value }) => value)).toEqual(["", "https://a.test:1"]);
  expect(fromPairs(pairs, ": ")).toEqual({ entries, secrets: ["Authorization"] });
  const typed = (value: string) => pairs.slice(0, 1).map((pair) => ({ ...pair, value }));
  expect(fromPairs(typed(" new "), ": ").entries).toEqual(["Authorization: Bearer new"]);
  expect(fromPairs(typed("Basic new"), ": ").entries).toEqual(["Authorization: Basic new"]);
});
