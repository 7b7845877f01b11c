// Finds words in what is drawn. Matches are ranges, so nothing that React owns is changed to show them.

import { literalPattern } from "@/lib/text";

const MOST_MATCHES = 5000;
const SELECTABLE = ".select-text, .prose";

/** The matches in an item's own words, which are those that can be selected. One may span several elements. */
export function rangesIn(item: Element, words: string): Range[] {
  const nodes: { node: Node; start: number }[] = [];
  let text = "";
  const walker = document.createTreeWalker(item, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (!node.parentElement?.closest(`${SELECTABLE}, .select-none, [data-item]`)?.matches(SELECTABLE)) continue;
    nodes.push({ node, start: text.length });
    text += node.nodeValue;
  }

  let cursor = 0;
  /** The point before or after the character at `index`. Indexes only ever grow. */
  function pointAt(index: number, after: 0 | 1): [Node, number] {
    while ((nodes[cursor + 1]?.start ?? Number.POSITIVE_INFINITY) <= index) cursor++;
    const { node = item, start = 0 } = nodes[cursor] ?? {};
    return [node, index - start + after];
  }
  const ranges: Range[] = [];
  for (const { 0: match, index } of text.matchAll(literalPattern(words))) {
    const range = new Range();
    range.setStart(...pointAt(index, 0));
    range.setEnd(...pointAt(index + match.length - 1, 1));
    if (ranges.push(range) === MOST_MATCHES) break;
  }
  return ranges;
}

/** Highlights ranges until the returned function is called. An engine too old for that shows none. */
export function mark(name: "match" | "current-match", ranges: Range[]): () => void {
  if (!("highlights" in CSS) || ranges.length === 0) return () => {};
  const highlight = CSS.highlights.get(name) ?? new Highlight();
  highlight.priority = name === "match" ? 0 : 1;
  CSS.highlights.set(name, highlight);
  for (const range of ranges) highlight.add(range);
  return () => {
    for (const range of ranges) highlight.delete(range);
  };
}

/** Scrolls every box around a range, up to the timeline, as far as it takes to show it. */
export function scrollToRange(range: Range) {
  for (let box = range.startContainer.parentElement; box; box = box.parentElement) {
    const isTimeline = box.role === "log";
    const [words, view] = [range.getBoundingClientRect(), box.getBoundingClientRect()];
    // The find bar and the pill float over the timeline's edges.
    const margin = isTimeline ? 48 : 0;
    if (words.top < view.top + margin || words.bottom > view.bottom - margin)
      box.scrollTop += words.top - view.top - view.height / 2;
    if (isTimeline) return;
    if (words.left < view.left || words.right > view.right) box.scrollLeft += words.left - view.left - view.width / 2;
  }
}
