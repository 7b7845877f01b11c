import { expect, test } from "vitest";
import { type Content, difference, joined, plain, replaced, shown, spacedChip, written } from "./content";

const file = { text: "@src/a b.ts", label: "a b.ts", source: { type: "file", path: "src/a b.ts" } } as const;
const draft = joined(plain("see"), spacedChip(file, "see"), plain("now"));
const { start = 0, end = 0 } = draft.chips[0] ?? {};

/** The draft after a text field has cut out a range and put `added` there. */
function edited(content: Content, from: number, to: number, added = "", selectedFrom = from) {
  const after = content.text.slice(0, from) + added + content.text.slice(to);
  const change = difference(content.text, after, selectedFrom, from + added.length);
  return written(replaced(content, change.range, plain(change.added)).content);
}

test("a chip is written out in full, and shown again the same", () => {
  const words = written(draft);
  expect(words).toEqual({
    text: "see @src/a b.ts now",
    chips: [{ start: 4, end: 15, label: "a b.ts", source: file.source }],
  });
  expect(shown(words)).toEqual(draft);
});

test("deleting any of a chip deletes all of it", () => {
  const without = { text: "see  now", chips: [] };
  expect(edited(draft, end - 1, end, "", end)).toEqual(without);
  expect(edited(draft, start, start + 1)).toEqual(without);
});

test("words typed beside a chip, or dropped into it, leave it whole", () => {
  expect(edited(draft, start, start, "😀").chips).toMatchObject([{ start: 6, end: 17 }]);
  expect(edited(draft, start + 3, start + 3, "!").text).toBe("see @src/a b.ts! now");
});

test("of two chips that look alike, the one at the caret goes", () => {
  const twin = { ...file, text: "@lib/a b.ts" };
  const both = joined(spacedChip(file, ""), spacedChip(twin, ""));
  const half = both.text.length / 2;
  expect(edited(both, 0, half).text).toBe("@lib/a b.ts ");
  expect(edited(both, half, both.text.length).text).toBe("@src/a b.ts ");
});

test("a quote has lines of its own", () => {
  const quote = spacedChip({ text: "> so\n", label: "so", source: { type: "quote", item: 1 } }, "why");
  expect(written(joined(plain("why"), quote)).text).toBe("why \n> so\n\n ");
});
