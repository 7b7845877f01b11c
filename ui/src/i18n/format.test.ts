import { expect, test } from "vitest";
import { formatAge, formatCost, formatDuration, formatTokens } from "./format";

test("a duration has at most two units", () => {
  const durations = [-5, 59_600, 83_000, 3_725_000].map((time) => formatDuration(time, "en"));
  expect(durations).toEqual(["0s", "1m 0s", "1m 23s", "1h 2m"]);
  expect(formatDuration(83_000, "zh")).toBe("1 分钟 23 秒");
});

test("an age has one", () => {
  expect([-1, 60e3, 72e5, 1728e5].map((time) => formatAge(time, "en"))).toEqual(["now", "1m", "2h", "2d"]);
});

test("tokens and small costs stay readable", () => {
  expect([999, 1000, 12_340, 999_999].map(formatTokens)).toEqual(["999", "1k", "12.3k", "1M"]);
  expect([0.0006, 1.5].map(formatCost)).toEqual(["$0.0006", "$1.50"]);
});
