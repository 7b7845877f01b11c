// A prompt as the editor shows it: each chip is a short run of text that stands for what the harness will read.
// Every function here is pure.

import type { ChipSource, Prompt } from "@/kernel";

export interface NewChip {
  /** What the harness reads. */
  text: string;
  label: string;
  source: ChipSource;
}

export interface Range {
  start: number;
  end: number;
}

export type ShownChip = NewChip & Range;

export interface Content {
  text: string;
  chips: ShownChip[];
}

export type Words = Pick<Prompt, "text" | "chips">;

const LONGEST_LABEL = 36;

/** Spaces that never break a line: they leave room for the caret, the icon and the padding. */
export const EDGE = "\u202f";
const ICON_ROOM = "\u2007\u2007\u202f";
const PADDING = "\u00a0";
const JOINER = "\u2060";
const MAY_BREAK = /[-?\u3001-\u9fff\uac00-\ud7af\uff01-\uff60]/g;

function faceOf({ label, source }: NewChip): string {
  const letters = [...label.trim().replace(/\s+/g, "\u00a0")];
  const name = letters.length > LONGEST_LABEL ? `${letters.slice(0, LONGEST_LABEL - 1).join("")}…` : letters.join("");
  const unbroken = name.replace(MAY_BREAK, `${JOINER}$&${JOINER}`).replaceAll(JOINER + JOINER, JOINER);
  return `${EDGE}${source.type === "command" ? PADDING : ICON_ROOM}${unbroken}${PADDING}${EDGE}`;
}

export const plain = (text: string): Content => ({ text, chips: [] });

const shifted = (chips: ShownChip[], by: number) =>
  chips.map((chip) => ({ ...chip, start: chip.start + by, end: chip.end + by }));

export const joined = (...parts: Content[]): Content =>
  parts.reduce((all, { text, chips }) => ({
    text: all.text + text,
    chips: [...all.chips, ...shifted(chips, all.text.length)],
  }));

export function sliced({ text, chips }: Content, start: number, end = text.length): Content {
  const inside = chips.filter((chip) => chip.start >= start && chip.end <= end);
  return { text: text.slice(start, end), chips: shifted(inside, -start) };
}

function chipContent(chip: NewChip): Content {
  const text = faceOf(chip);
  return { text, chips: [{ ...chip, start: 0, end: text.length }] };
}

export function shown({ text, chips }: Words): Content {
  // A text field has no carriage returns, and the offsets must agree with it.
  const between = (start: number, end?: number) => plain(text.slice(start, end).replace(/\r\n?/g, "\n"));
  const parts = chips.flatMap(({ start, end, label, source }, index) => [
    between(chips[index - 1]?.end ?? 0, start),
    chipContent({ text: text.slice(start, end), label, source }),
  ]);
  return joined(...parts, between(chips.at(-1)?.end ?? 0));
}

export function written(content: Content): Words {
  const words: Words = { text: "", chips: [] };
  let done = 0;
  for (const { start, end, text, label, source } of content.chips) {
    words.text += content.text.slice(done, start);
    words.chips.push({ start: words.text.length, end: words.text.length + text.length, label, source });
    words.text += text;
    done = end;
  }
  words.text += content.text.slice(done);
  return words;
}

export const chipAround = ({ chips }: Content, at: number) => chips.find(({ start, end }) => start < at && at < end);

/** Replaces a range, and with it the whole of any chip that it cuts into. */
export function replaced(content: Content, range: Range, added: Content): { content: Content; caret: number } {
  const end = chipAround(content, range.end)?.end ?? range.end;
  const start = range.start === range.end ? end : (chipAround(content, range.start)?.start ?? range.start);
  return { content: joined(sliced(content, 0, start), added, sliced(content, end)), caret: start + added.text.length };
}

/** What a text field did to get from `before` to `after`. The selection then and the caret now settle any doubt. */
export function difference(before: string, after: string, selectedFrom: number, caret: number) {
  let tail = 0;
  const longestTail = Math.min(before.length, after.length - caret);
  while (tail < longestTail && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  let start = 0;
  const longestHead = Math.min(selectedFrom, before.length - tail, after.length - tail);
  while (start < longestHead && before[start] === after[start]) start++;
  return { range: { start, end: before.length - tail }, added: after.slice(start, after.length - tail) };
}

/** A chip, parted from the words around it. Quotes, output and comments reach the harness on lines of their own. */
export function spacedChip(chip: NewChip, before: string): Content {
  const isBlock = !["file", "command", "session", "harness"].includes(chip.source.type);
  const text = isBlock ? `${/[^\n]$/.test(before) ? "\n" : ""}${chip.text.replace(/\n+$/, "")}\n\n` : chip.text;
  return joined(plain(/[^ \n]$/.test(before) ? " " : ""), chipContent({ ...chip, text }), plain(" "));
}

/** A quote links to an item of its own session, so anywhere else it is only its words. */
export const withoutQuotes = <T extends Words>(words: T): T => ({
  ...words,
  chips: words.chips.filter(({ source }) => source.type !== "quote"),
});

/** A prompt in one line, for a list. */
export function summaryOf(prompt: Prompt): string {
  const line = shown(prompt).text.slice(0, 400).replaceAll(JOINER, "").replace(/\s+/g, " ").trim();
  return line || [...prompt.images, ...prompt.pastes].map(({ name }) => name).join(", ");
}
