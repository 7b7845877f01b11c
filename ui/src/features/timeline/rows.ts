import { inWindow, type SessionLog } from "@/features/session/log";
import type { Item, Turn } from "@/kernel";

interface RowBase {
  key: string;
  /** The ids of the first and last items that it stands for, with those folded into it. */
  first: number;
  last: number;
  turn: number;
  /** How many subagents and runs it is inside. */
  depth: number;
}

export type Row = RowBase &
  (
    | { type: "item"; item: Item; open: boolean; steps: number }
    | { type: "run"; items: Item[]; open: boolean; live: boolean }
    /** `whole` says that `items` are all of the turn's. */
    | { type: "turn"; of: Turn; items: Item[]; whole: boolean }
    /** Neighbouring turns that have left the conversation. */
    | { type: "undone"; turns: Turn[]; open: boolean }
    | ({ type: "delegate"; open: boolean } & Delegate)
  );

export interface Delegate {
  member: number;
  /** The turn in which it began, or the latest before that. */
  turn: number;
  /** The user began it, so it is no part of that turn. */
  direct: boolean;
  /** When its first task started, if it has. */
  at: number | null;
}

export type Window = Pick<SessionLog, "items" | "turns" | "olderBefore" | "newerFrom">;

/** The rows that the user has opened or folded, by key. */
export type Toggled = ReadonlyMap<string, boolean>;

export const itemKey = (item: number) => `item ${item}`;
export const undoneKey = (turn: number) => `undone ${turn}`;
const runKey = (item: number) => `run ${item}`;

/** A run of this many is ended at the next id that is a multiple of it, so that a screenful is a bounded number of items. */
const LONG_RUN = 50;

const isSubagent = ({ kind }: Item) => kind.type === "tool" && kind.call.action === "subagent";
const isCall = (item: Item) => item.kind.type === "tool" && !isSubagent(item);

/** Puts neighbouring calls together, with the thoughts that follow them. Every other item is a group of one. */
function groupsOf(siblings: Item[]): Item[][] {
  const groups: Item[][] = [];
  for (const item of siblings) {
    const group = groups.at(-1) ?? [];
    const [head] = group;
    const fits = head && isCall(head) && head.turn === item.turn && (isCall(item) || item.kind.type === "reasoning");
    const full = group.length >= 2 * LONG_RUN || (group.length >= LONG_RUN && item.id % LONG_RUN === 0);
    if (fits && !full) group.push(item);
    else groups.push([item]);
  }
  return groups.flatMap((group) => (group.filter(isCall).length > 1 ? [group] : group.map((item) => [item])));
}

/** The items inside each item, and under null, those inside none that is loaded. */
function familiesOf(items: Item[]): Map<number | null, Item[]> {
  const families = new Map<number | null, Item[]>([[null, []]]);
  for (const item of items) {
    (families.get(item.parent) ?? families.get(null))?.push(item);
    families.set(item.id, []);
  }
  return families;
}

/** The timeline as a flat list: runs of calls, each subagent's items under its call, and each turn's end. */
export function buildRows(window: Window, toggled: Toggled, delegates: Delegate[] = []): Row[] {
  const families = familiesOf(window.items);
  const childrenOf = (item: number | null) => families.get(item) ?? [];
  const lastIn = (item: Item): number => Math.max(item.id, ...childrenOf(item.id).map(lastIn));
  const rows: Row[] = [];

  function addItem(item: Item, depth: number) {
    const { id, turn } = item;
    const key = itemKey(id);
    const running = item.status === "running";
    // A subagent shows its work while it runs, and folds away when it is done.
    const open = toggled.get(key) ?? (running && isSubagent(item));
    // A call from before the window has steps that are not loaded, so they are not counted.
    const steps = inWindow(window, id) ? childrenOf(id).length : 0;
    rows.push({ type: "item", key, first: id, last: open ? id : lastIn(item), turn, depth, item, open, steps });
    const groups = open ? groupsOf(childrenOf(id)) : [];
    for (const group of groups) addGroup(group, depth + 1, running && group === groups.at(-1));
  }

  function addGroup(items: Item[], depth: number, growing: boolean) {
    const [head] = items;
    if (!head) return;
    if (items.length === 1) return addItem(head, depth);
    // A run gets a new head when older items load, and a call that is being read must not fold away into a new run.
    const chosen = items.map(({ id }) => toggled.get(runKey(id))).find((open) => open !== undefined);
    const open = chosen ?? items.some(({ id }) => toggled.get(itemKey(id)));
    const live = growing || items.some(({ status }) => status === "running");
    const last = open ? head.id : (items.at(-1) ?? head).id;
    rows.push({ type: "run", key: runKey(head.id), first: head.id, last, turn: head.turn, depth, items, open, live });
    if (open) for (const item of items) addItem(item, depth + 1);
  }

  const loaded = window.items.filter(({ id }) => inWindow(window, id));
  const firstTurn = window.olderBefore === null ? 0 : (loaded[0]?.turn ?? 0);
  const cutTurn = window.newerFrom === null ? Number.POSITIVE_INFINITY : (loaded.at(-1)?.turn ?? 0);
  const turns = window.turns.filter(({ number }) => number >= firstTurn && number < cutTurn);
  const unplaced = new Set(delegates);
  function addDelegates(turn: number, direct: boolean, before = Number.POSITIVE_INFINITY) {
    const last = rows.at(-1)?.last ?? 0;
    for (const delegate of unplaced) {
      // Before the first turn, all are the user's.
      if (delegate.turn !== turn || (delegate.direct || turn === 0) !== direct) continue;
      if ((delegate.at ?? Number.MAX_VALUE) > before) continue;
      unplaced.delete(delegate);
      const key = `delegate ${delegate.member}`;
      rows.push({ type: "delegate", key, first: last, last, depth: 0, open: toggled.get(key) ?? false, ...delegate });
    }
  }

  let ended = 0;
  function endTurnsBefore(number: number) {
    for (let of = turns[ended]; of && of.number < number; of = turns[++ended]) {
      const turn = of.number;
      const items = loaded.filter((item) => item.turn === turn);
      const whole = turn > firstTurn || items.some(({ kind }) => kind.type === "prompt" && !kind.steer);
      const last = items.at(-1)?.id ?? rows.at(-1)?.last ?? 0;
      addDelegates(turn, false);
      rows.push({ type: "turn", key: `turn ${turn}`, first: last, last, turn, depth: 0, of, items, whole });
      addDelegates(turn, true);
    }
  }

  if (window.olderBefore === null) addDelegates(0, true);
  const groups = groupsOf(childrenOf(null));
  for (const group of groups) {
    const turn = group[0]?.turn ?? 0;
    const latest = turns.at(-1);
    endTurnsBefore(turn);
    addDelegates(turn, false, group[0]?.started_at);
    addGroup(group, 0, group === groups.at(-1) && latest?.number === turn && latest.status === "running");
  }
  endTurnsBefore(Number.POSITIVE_INFINITY);
  return foldUndone(rows, window.turns, toggled);
}

/** Puts a marker in place of each stretch of undone turns. Opened, it has their rows under it. */
function foldUndone(rows: Row[], turns: Turn[], toggled: Toggled): Row[] {
  // The turn of a handoff that failed has left the conversation too, but says why.
  const isFolded = ({ undone, handoff }: Turn) => undone.conversation && handoff?.state !== "failed";
  const undone = new Set(turns.filter(isFolded).map(({ number }) => number));
  if (undone.size === 0) return rows;
  const stretches: { undone: boolean; rows: Row[] }[] = [];
  for (const row of rows) {
    const stretch = stretches.at(-1);
    const isUndone = undone.has(row.turn) && !(row.type === "delegate" && row.direct);
    // A subagent's items stay with its call, whichever turn they came in.
    if (stretch && (row.depth > 0 || stretch.undone === isUndone)) stretch.rows.push(row);
    else stretches.push({ undone: isUndone, rows: [row] });
  }
  return stretches.flatMap(({ undone, rows }) => {
    const [head] = rows;
    if (!undone || !head) return rows;
    const numbers = new Set(rows.filter(({ depth }) => depth === 0).map(({ turn }) => turn));
    // The stretch gets a new head when older turns load or are undone.
    const open = [...numbers].map((turn) => toggled.get(undoneKey(turn))).find((open) => open !== undefined) ?? false;
    const { first, turn } = head;
    const last = open ? first : Math.max(...rows.map(({ last }) => last));
    const of = turns.filter(({ number }) => numbers.has(number));
    const marker: Row = { type: "undone", key: undoneKey(turn), first, last, turn, depth: 0, turns: of, open };
    return [marker, ...(open ? rows.map((row) => ({ ...row, depth: row.depth + 1 })) : [])];
  });
}

/** The keys of the rows that must be open for an item to be seen whole. */
export function keysAround(items: Item[], id: number): string[] {
  const item = items.find((item) => item.id === id);
  if (!item) return [];
  const siblings = items.filter(({ parent }) => parent === item.parent);
  const head = groupsOf(siblings).find((group) => group.includes(item))?.[0] ?? item;
  return [itemKey(id), runKey(head.id), ...(item.parent === null ? [] : keysAround(items, item.parent))];
}
