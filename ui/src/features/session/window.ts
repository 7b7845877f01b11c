// How the log's window moves over a session: pages are joined to it, and what is far from the view is let go.

import type { Item, SessionPage, Update } from "@/kernel";
import { applyUpdates, fromPage, inWindow, type SessionLog } from "./log";

export const PAGE = 80;
/** The window never holds more, however many of its items are folded out of sight. */
export const MOST_ITEMS = 2000;
/** How many items are kept on each side of the view. */
const MARGIN = 100;
/** The latest turns can still change, so they are followed wherever the window is. */
const LIVE_TURNS = 3;

/** The ids of the first and last items in view. */
export interface Stretch {
  first: number;
  last: number;
}

export type Side = "older" | "newer";

/**
 * Joins a page to one side of the window, or with `instead`, moves the window there. `recent` is what has
 * arrived lately: news of the page's items, and text that was not saved yet when it was read.
 */
export function withPage(log: SessionLog, page: SessionPage, recent: Update[], how: Side | "instead"): SessionLog {
  const read = caughtUp(page, recent);
  return {
    ...joined(how === "instead" ? { ...log, items: [], texts: new Map() } : log, read),
    olderBefore: how === "newer" ? log.olderBefore : read.olderBefore,
    newerFrom: how === "older" ? log.newerFrom : read.newerFrom,
  };
}

/** Adds a subagent's call that is older than the window. The page holds it alone. */
export const withParent = (log: SessionLog, page: SessionPage, recent: Update[]) =>
  joined(log, caughtUp({ ...page, later: true, turns: [] }, recent));

function caughtUp(page: SessionPage, recent: Update[]): SessionLog {
  // An old delta cuts a text back, so every text event after it must be applied again too, saved or not.
  const updates = recent.map((update) => (update.event.type === "text" ? { ...update, seq: null } : update));
  return applyUpdates(fromPage(page), updates);
}

/** What the log already holds wins, as it has heard every event. */
function joined(log: SessionLog, read: SessionLog): SessionLog {
  // A turn that the log has not heard of yet would have its usage counted twice.
  const isNew = (number: number) => number <= log.session.turns && !log.turns.some((turn) => turn.number === number);
  return {
    ...log,
    items: [...log.items, ...read.items.filter(({ id }) => !log.texts.has(id))].sort((a, b) => a.id - b.id),
    texts: new Map([...read.texts, ...log.texts]),
    turns: [...log.turns, ...read.turns.filter(({ number }) => isNew(number))].sort((a, b) => a.number - b.number),
  };
}

export const missingParents = ({ items, texts }: SessionLog) =>
  new Set(items.flatMap(({ parent }) => (parent === null || texts.has(parent) ? [] : [parent])));

/** Lets go of what is far from the view. If that leaves too many items, the `favoured` side stays. */
export function trimmed(log: SessionLog, view: Stretch, favoured: Side): SessionLog {
  const all = log.items.filter(({ id }) => inWindow(log, id));
  // A page's worth of slack makes this rare, and keeps it from undoing a load.
  const excess = (beyond: number) => (beyond > MARGIN + PAGE ? beyond - MARGIN : 0);
  let from = excess(all.filter(({ id }) => id < view.first).length);
  let to = all.length - excess(all.filter(({ id }) => id > view.last).length);
  if (to - from > MOST_ITEMS) {
    if (favoured === "newer") from = to - MOST_ITEMS + PAGE;
    else to = from + MOST_ITEMS - PAGE;
  }
  const [first, last] = [all[from], all[to - 1]];
  if (!first || !last || to - from === all.length) return log;

  const items = withAncestors(log.items, all.slice(from, to));
  const isKept = (turn: number) => (turn >= first.turn && turn <= last.turn) || turn > log.session.turns - LIVE_TURNS;
  return {
    ...log,
    items,
    texts: new Map(items.map(({ id }) => [id, log.texts.get(id) ?? ""])),
    turns: log.turns.filter(({ number }) => isKept(number)),
    olderBefore: from > 0 ? first.id : log.olderBefore,
    newerFrom: to < all.length ? last.id + 1 : log.newerFrom,
  };
}

function withAncestors(all: Item[], kept: Item[]): Item[] {
  const ids = new Set(kept.map(({ id }) => id));
  // A parent is always older, so one pass backwards finds every generation.
  for (const { id, parent } of all.toReversed()) if (ids.has(id) && parent !== null) ids.add(parent);
  return all.filter(({ id }) => ids.has(id));
}
