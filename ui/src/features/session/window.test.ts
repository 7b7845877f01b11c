import { expect, test } from "vitest";
import type { Event, Update } from "@/kernel";
import { applyUpdates, fromPage, type SessionLog } from "./log";
import { item, page, turn } from "./samples";
import { MOST_ITEMS, missingParents, trimmed, withPage, withParent } from "./window";

const update = (seq: number | null, event: Event): Update => ({ seq, at: 5, event });
const text = (item: number, offset: number, text: string): Event => ({ type: "text", item, offset, text });
const ids = (log: SessionLog) => log.items.map(({ id }) => id);
const many = (count: number) => Array.from({ length: count }, (_, index) => item(index + 1));

test("an older page goes in front, with what happened to it while it was read", () => {
  const tail = fromPage(page([item(5)], { more: true }));
  const recent = [update(11, text(3, 0, "late")), update(12, { type: "item", item: item(6) })];
  const older = page([item(3), item(4)], { more: true, later: true });
  const log = withPage(applyUpdates(tail, recent), older, recent, "older");
  expect([ids(log), log.texts.get(3), log.olderBefore, log.newerFrom]).toEqual([[3, 4, 5, 6], "late", 3, null]);
});

test("away from the end, new items are left out, but turns and requests stay live", () => {
  const log = applyUpdates(fromPage(page([item(1)], { later: true })), [
    update(11, { type: "turn_started", turn: 2, harness: "codex", account: null, unprompted: true }),
    update(12, { type: "item", item: item(900, { turn: 2 }) }),
    update(13, {
      type: "request_opened",
      request: { id: 1, item: 900, subagent: null, kind: { type: "plan", plan: "" } },
    }),
  ]);
  expect([ids(log), log.turns.length, log.session.state]).toEqual([[1], 2, "waiting"]);
});

test("a page that is read in mid-stream gets the words that were not saved yet", () => {
  const end = page([], { items: [{ item: item(9), text: "one two" }], more: true });
  const recent = [update(null, text(9, 3, " t")), update(10, text(9, 5, "wo")), update(null, text(9, 7, " three"))];
  const log = withPage(fromPage(page([item(1)], { later: true })), end, recent, "instead");
  expect([[...log.texts], log.olderBefore, log.newerFrom]).toEqual([[[9, "one two three"]], 9, null]);
});

test("what is far from the view is let go on both sides, but not the calls that the rest belongs to", () => {
  const items = many(1000).with(499, item(500, { parent: 2 }));
  const log = trimmed(fromPage(page(items)), { first: 500, last: 510 }, "newer");
  expect([ids(log).slice(0, 2), log.olderBefore, log.newerFrom, log.texts.size]).toEqual([[2, 400], 400, 611, 212]);
  expect(trimmed(log, { first: 500, last: 510 }, "newer")).toBe(log);
});

test("the window is bounded even when all of it is folded into the view", () => {
  const log = trimmed(fromPage(page(many(5000))), { first: 1, last: 5000 }, "newer");
  expect(log.items.length).toBeLessThanOrEqual(MOST_ITEMS);
  expect([log.newerFrom, log.turns]).toEqual([null, [turn(1)]]);
});

test("a subagent's call from before the window is added, and kept up to date", () => {
  const tail = fromPage(page([item(50, { parent: 2 })], { more: true }));
  expect([...missingParents(tail)]).toEqual([2]);
  const done = item(2, { status: "completed" });
  const log = applyUpdates(withParent(tail, page([item(2)]), []), [update(11, { type: "item", item: done })]);
  expect([log.items[0], log.olderBefore, missingParents(log).size]).toEqual([done, 50, 0]);
});
