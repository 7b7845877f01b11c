// A long text is shown a part at a time, so that its size costs nothing to draw.

import { literalPattern } from "@/lib/text";

const PART = 64 * 1024;
/** A part runs on to the end of its line, unless that is further than this. */
const LONGEST_OVERRUN = 4096;

/** The `nth` match of some words, from 0. */
export interface Sought {
  words: string;
  nth: number;
}

/** Where each part starts. */
export function partStarts(text: string): number[] {
  const starts = [0];
  for (let edge = PART; edge + LONGEST_OVERRUN < text.length; edge += PART) {
    const overrun = text.slice(edge, edge + LONGEST_OVERRUN).indexOf("\n") + 1;
    const splitsPair = overrun === 0 && (text.codePointAt(edge - 1) ?? 0) > 0xffff;
    starts.push(edge + overrun + Number(splitsPair));
  }
  return starts;
}

/** The part that holds a match (or else the last match), and how many matches the parts before it hold. */
export function partWith(text: string, starts: number[], { words, nth }: Sought) {
  let [part, skipped, count] = [0, 0, 0];
  for (const { index } of text.matchAll(literalPattern(words))) {
    while (index >= (starts[part + 1] ?? Number.POSITIVE_INFINITY)) [part, skipped] = [part + 1, count];
    if (count++ >= nth) break;
  }
  return count > 0 ? { part, skipped } : null;
}
