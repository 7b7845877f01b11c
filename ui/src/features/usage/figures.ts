// What can be charted, and the arithmetic of the chart. Every function here is pure.

import { formatCost, formatCredits, formatTokens } from "@/i18n/format";
import type { HarnessId, Sum, UsageGroup, UsageTotal } from "@/kernel";

export interface Figure {
  id: string;
  of(total: UsageTotal): Sum<number | null>;
  format(value: number): string;
  /** It comes in whole numbers only. */
  whole?: boolean;
}

export const TOKENS: Figure = {
  id: "tokens",
  of: ({ tokens: { value, unreported } }) => ({ value: value && value.input + value.output, unreported }),
  format: formatTokens,
  whole: true,
};

export const COST: Figure = { id: "cost", of: (total) => total.cost_usd, format: formatCost };

export const TURNS: Figure = {
  id: "turns",
  of: ({ turns }) => ({ value: turns, unreported: 0 }),
  format: (turns) => turns.toLocaleString("en"),
  whole: true,
};

/** Each harness's credits are a figure of their own, so they are never added to another's. */
export const creditsOf = (harness: HarnessId): Figure => ({
  id: `credits/${harness}`,
  of: ({ credits }) => credits.find((one) => one.harness === harness)?.sum ?? { value: null, unreported: 0 },
  format: formatCredits,
});

/** When each of the last `days` days begins in the page's time zone, and when today ends. */
export function midnights(days: number, now: Date): number[] {
  const start = (day: number) => new Date(now.getFullYear(), now.getMonth(), now.getDate() + day + 1 - days).getTime();
  return Array.from({ length: days + 1 }, (_, day) => start(day));
}

const COLOURS = [1, 2, 3, 4, 5].map((place) => `var(--chart-${place})`);
const REST_COLOUR = "var(--chart-rest)";

export interface Ranked {
  group: UsageGroup;
  value: number | null;
  /** Null if it is not in the chart. */
  colour: string | null;
}

/** The largest first, and those of which nothing is known last. */
export function rank(groups: UsageGroup[], figure: Figure): Ranked[] {
  return groups
    .map((group) => ({ group, value: figure.of(group.total).value }))
    .toSorted((one, other) => (other.value ?? -1) - (one.value ?? -1))
    .map((one, place) => ({ ...one, colour: one.value === null ? null : (COLOURS[place] ?? REST_COLOUR) }));
}

export interface Series {
  /** Null for all those that have no colour of their own. */
  group: UsageGroup | null;
  colour: string;
  /** By day. A day of which nothing is known is absent. */
  values: Map<number, number>;
}

export function seriesOf(ranked: Ranked[], figure: Figure): Series[] {
  const byColour = new Map<string, Series>();
  for (const { group, colour } of ranked) {
    if (colour === null) continue;
    const earlier = byColour.get(colour);
    const values = earlier?.values ?? new Map<number, number>();
    for (const { day, total } of group.days) {
      const { value } = figure.of(total);
      if (value !== null) values.set(day, (values.get(day) ?? 0) + value);
    }
    byColour.set(colour, { group: earlier ? null : group, colour, values });
  }
  return [...byColour.values()];
}

/** Round values from zero up, the last of which is at least `most`. */
export function ticks(most: number, whole = false): number[] {
  if (!(most > 0)) return [0, 1];
  const rough = whole ? Math.max(1, most / 4) : most / 4;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((multiple) => multiple * power >= rough) ?? 10);
  return Array.from({ length: Math.ceil(most / step) + 1 }, (_, place) => Number((place * step).toPrecision(6)));
}
