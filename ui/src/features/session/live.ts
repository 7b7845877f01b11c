import { createContext, use, useEffect, useMemo } from "react";
import { createStore, useStore } from "zustand";
import { startingItem } from "@/features/timeline/places";
import { commands, type Prompt, type ReinsError, type SessionId, type SessionPage, type Update, watch } from "@/kernel";
import { beforeFrame } from "@/lib/frames";
import { applyUpdates, fromPage, inWindow, type SessionLog } from "./log";
import { missingParents, PAGE, type Side, type Stretch, trimmed, withPage, withParent } from "./window";

/** Text is saved within a second. A page lacks what came since, so updates are kept for a little longer. */
const RECENT = 3000;
const END = Number.POSITIVE_INFINITY;

interface LiveState {
  log: SessionLog | null;
  /** Why the session cannot be read or followed just now. It is tried again until it can. */
  error: ReinsError | null;
}

const readEarly = new Map<SessionId, LiveSession>();

/** One session, kept up to date while it is in view. Of its items, it holds a window around what is looked at. */
export class LiveSession {
  readonly store = createStore<LiveState>(() => ({ log: null, error: null }));
  private arrived: Update[][] = [];
  private recent: { at: number; updates: Update[] }[] = [];
  private readings = 0;
  private jumps = 0;
  private readonly soughtParents = new Map<number, Promise<unknown>>();
  private view: Stretch = { first: 0, last: END };
  private favoured: Side = "newer";

  constructor(readonly id: SessionId) {}

  /** Reads the session before its pane is first drawn. If that fails, the pane tries again and says why. */
  static async readAhead(id: SessionId) {
    const live = new LiveSession(id);
    live.store.setState({ log: await live.open().catch(() => null) });
    readEarly.set(id, live);
  }

  /** Reads the session where it was left and follows it, until the returned function is called. */
  follow(): () => void {
    return watch<Update[]>(
      async (channel) => {
        this.applyArrived();
        const log = this.log ?? (await this.open());
        this.store.setState({ log });
        this.findParents(log);
        return commands.sessionWatch(this.id, log.seq, channel);
      },
      (updates) => {
        this.arrived.push(updates);
        beforeFrame(this.applyArrived);
      },
      (error) => this.store.setState({ error }),
    );
  }

  get log() {
    return this.store.getState().log;
  }

  /** Says which items must stay loaded. */
  look(view: Stretch) {
    this.view = view;
    beforeFrame(this.trim);
  }

  /** Adds a page to one side of the window. */
  async extend(side: Side) {
    const edgeOf = (log: SessionLog | null) => (side === "older" ? log?.olderBefore : log?.newerFrom);
    const edge = edgeOf(this.log);
    if (!edge) return;
    const read = side === "older" ? commands.sessionPage : commands.sessionPageFrom;
    this.favoured = side;
    await this.merge(read(this.id, edge, PAGE), (log, page, recent) =>
      edgeOf(log) === edge ? withPage(log, page, recent, side) : log,
    );
  }

  /** Moves the window to an item, or to the end, and reads nothing between. False if a later jump overtook it. */
  async jump(item: number | null): Promise<boolean> {
    const jump = ++this.jumps;
    const view = item === null ? { first: 0, last: END } : { first: item, last: item };
    if (!this.log || !inWindow(this.log, item ?? Number.MAX_SAFE_INTEGER))
      await this.merge(this.readAround(item), (log, [page, before], recent) => {
        if (jump !== this.jumps) return log;
        this.view = view;
        const moved = withPage(log, page, recent, "instead");
        return before ? withPage(moved, before, recent, "older") : moved;
      });
    // An item can be unfolded only once every call that it is inside is here. Each may add its own parent.
    for (const reading of this.soughtParents.values()) await reading;
    return jump === this.jumps;
  }

  /** The prompt that began the latest turn, if it is this one. An unprompted turn has none, nor has a team's. */
  async promptOf(turn: number): Promise<Prompt | null> {
    const [entry] = await commands.sessionOutline(this.id, 1);
    if (entry?.turn !== turn) return null;
    const [view] = (await commands.sessionPageFrom(this.id, entry.item, 1)).items;
    if (view?.item.kind.type !== "prompt") return null;
    const { images, pastes, chips } = view.item.kind;
    if (chips.some(({ source }) => source.type === "team")) return null;
    return { text: view.text, images, pastes, chips };
  }

  private async open(): Promise<SessionLog> {
    const [page, before] = await this.readAround(startingItem(this.id));
    return before ? withPage(fromPage(page), before, [], "older") : fromPage(page);
  }

  /** The page from an item on, and the one before it. With no item, or none from there on, the last page. */
  private async readAround(item: number | null): Promise<[SessionPage, SessionPage | null]> {
    const page = item === null ? null : await commands.sessionPageFrom(this.id, item, PAGE);
    if (!page?.items.length) return [await commands.sessionPage(this.id, null, PAGE), null];
    return [page, page.more ? await commands.sessionPage(this.id, item, PAGE / 2) : null];
  }

  private async merge<T>(reading: Promise<T>, join: (log: SessionLog, read: T, recent: Update[]) => SessionLog) {
    this.readings++;
    try {
      const read = await reading;
      const recent = this.recent.flatMap(({ updates }) => updates);
      this.change((log) => join(log, read, recent));
    } finally {
      this.readings--;
    }
  }

  private findParents(log: SessionLog) {
    for (const parent of missingParents(log)) {
      if (this.soughtParents.has(parent)) continue;
      const reading = this.merge(commands.sessionPageFrom(this.id, parent, 1), (log, page, recent) => {
        // A parent that was taken back is not asked for again.
        if (page.items[0]?.item.id !== parent) return log;
        this.soughtParents.delete(parent);
        return missingParents(log).has(parent) ? withParent(log, page, recent) : log;
      });
      // If it fails, its items stand alone until the next change tries again.
      this.soughtParents.set(
        parent,
        reading.catch(() => this.soughtParents.delete(parent)),
      );
    }
  }

  private readonly applyArrived = () => {
    const updates = this.arrived.splice(0).flat();
    const now = performance.now();
    if (this.readings === 0) this.recent = this.recent.filter(({ at }) => now - at < RECENT);
    this.recent.push({ at: now, updates });
    if (this.view.last === END) this.favoured = "newer";
    this.change((log) => applyUpdates(log, updates));
  };

  private readonly trim = () => {
    const log = this.log && trimmed(this.log, this.view, this.favoured);
    if (log !== this.log) this.store.setState({ log });
  };

  private change(change: (log: SessionLog) => SessionLog) {
    const before = this.log;
    if (!before) return;
    let log = change(before);
    if (log.items !== before.items) {
      log = trimmed(log, this.view, this.favoured);
      this.findParents(log);
    }
    this.store.setState({ log });
  }
}

export function useLiveSession(id: SessionId): LiveSession {
  const live = useMemo(() => readEarly.get(id) ?? new LiveSession(id), [id]);
  useEffect(() => {
    readEarly.clear();
    return live.follow();
  }, [live]);
  return live;
}

export const LiveContext = createContext<LiveSession | null>(null);

export function useLive(): LiveSession {
  const live = use(LiveContext);
  if (!live) throw new Error("This component belongs inside a session");
  return live;
}

/** A part of the surrounding session. The component is drawn again only when that part changes. */
export function useLog<T>(select: (log: SessionLog) => T): T {
  return useStore(useLive().store, ({ log }) => {
    if (!log) throw new Error("The session has not loaded");
    return select(log);
  });
}

export const useItemText = (item: number) => useLog((log) => log.texts.get(item) ?? "");
