import { addChip } from "@/features/composer/drafts";
import type { Item, SessionId } from "@/kernel";

const LABEL_LENGTH = 32;

export const isReply = ({ kind, parent }: Item) => kind.type === "message" && parent === null;

/** Puts words from an item in the session's composer, as a chip that links back to it. */
export function quote(session: SessionId, item: number, words: string) {
  const lines = words.trim().split("\n");
  const start = [
    ...lines
      .join(" ")
      .slice(0, 4 * LABEL_LENGTH)
      .replace(/\s+/g, " "),
  ];
  const label = start.slice(0, LABEL_LENGTH).join("") + (start.length > LABEL_LENGTH ? "…" : "");
  const text = lines.map((line) => `> ${line}`.trimEnd()).join("\n");
  addChip(session, { text, label, source: { type: "quote", item } });
}

/** What is selected in a timeline, and the item where that begins. */
export function selectedIn(frame: Element | null): { item: number; words: string; range: Range } | null {
  const selection = getSelection();
  if (!selection || selection.isCollapsed) return null;
  const range = selection.getRangeAt(0);
  const start = range.startContainer;
  const row = (start instanceof Element ? start : start.parentElement)?.closest<HTMLElement>("[data-item]");
  if (!row || !frame?.contains(row)) return null;
  const words = selection.toString();
  return words.trim() ? { item: Number(row.dataset.item), words, range } : null;
}
