import { afterEach, expect, test, vi } from "vitest";
import type { UsageGroup, UsageTotal } from "@/kernel";
import { COST, creditsOf, midnights, rank, seriesOf, ticks } from "./figures";

const total = (cost: number | null): UsageTotal => ({
  turns: 1,
  tokens: { value: null, unreported: 1 },
  cost_usd: { value: cost, unreported: cost === null ? 1 : 0 },
  credits: [{ harness: "kiro", sum: { value: 3, unreported: 0 } }],
});

const group = (cost: number | null): UsageGroup => ({
  harness: null,
  name: String(cost),
  total: total(cost),
  days: [{ day: 2, total: total(cost) }],
});

afterEach(() => void vi.unstubAllEnvs());

test("days follow the clocks when they change", () => {
  vi.stubEnv("TZ", "America/New_York");
  const starts = midnights(3, new Date(2026, 2, 9, 23, 59));
  expect(new Date(starts[0] ?? 0).toISOString()).toBe("2026-03-07T05:00:00.000Z");
  expect(starts.slice(1).map((end, day) => (end - (starts[day] ?? 0)) / 3_600_000)).toEqual([24, 23, 24]);
});

test("the five largest groups get a colour, the rest share one, and the unknown are not drawn as zero", () => {
  const ranked = rank([null, 1, 2, 3, 4, 5, 6, 7].map(group), COST);
  expect(ranked.at(-1)).toMatchObject({ value: null, colour: null });
  expect(seriesOf(ranked, COST).map(({ group, values }) => [group?.name, values.get(2)])).toEqual([
    ["7", 7],
    ["6", 6],
    ["5", 5],
    ["4", 4],
    ["3", 3],
    [undefined, 3],
  ]);
});

test("a harness's credits hold no other's", () => {
  expect(["kiro", "qoder"].map((harness) => creditsOf(harness).of(total(1)).value)).toEqual([3, null]);
});

test("the axis ends on a round value that holds the tallest bar", () => {
  expect(ticks(1_234_567, true)).toEqual([0, 500_000, 1_000_000, 1_500_000]);
  expect(ticks(0.0031)).toEqual([0, 0.001, 0.002, 0.003, 0.004]);
  expect(ticks(2, true)).toEqual([0, 1, 2]);
  expect(ticks(0)).toEqual([0, 1]);
});
