import { expect, test } from "vitest";
import { mostTelling, type Standing } from "./standing";

test.each<[Standing[], number]>([
  [["passed", "running", "waiting", "pending"], 2],
  [["tolerated", "failed", "blocked"], 1],
  [["passed", "interrupted", "pending"], 1],
  [["tolerated", "passed", "skipped"], 1],
  [["pending", "pending"], 0],
])("of %j, step %i is shown first", (standings, shown) => {
  expect(mostTelling(standings)).toBe(shown);
});
