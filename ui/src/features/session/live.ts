import { createContext, use, useEffect, useMemo } from "react";
import { createStore, useStore } from "zustand";
import { commands, type Prompt, type ReinsError, type SessionId, type Update, watch } from "@/kernel";
import { beforeFrame } from "@/lib/frames";
import { applyUpdates, fromPage, type SessionLog, withOlder } from "./log";

const PAGE = 80;

interface LiveState {
  log: SessionLog | null;
  /** Why the session cannot be read or followed just now. It is tried again until it can. */
  error: ReinsError | null;
}

/** One session, kept up to date while it is in view. */
export class LiveSession {
  readonly store = createStore<LiveState>(() => ({ log: null, error: null }));
  private arrived: Update[][] = [];
  private reading: { done: Promise<void>; meanwhile: Update[][] } | null = null;

  constructor(private readonly id: SessionId) {}

  /** Reads the end of the session and follows it, until the returned function is called. */
  follow(): () => void {
    return watch<Update[]>(
      async (channel) => {
        this.applyArrived();
        const log = this.store.getState().log ?? fromPage(await commands.sessionPage(this.id, null, PAGE));
        this.store.setState({ log });
        return commands.sessionWatch(this.id, log.seq, channel);
      },
      (updates) => {
        this.arrived.push(updates);
        beforeFrame(this.applyArrived);
      },
      (error) => this.store.setState({ error }),
    );
  }

  /** Loads the page before the oldest loaded item. Calls that overlap share one reading. */
  loadOlder(): Promise<void> {
    const before = this.store.getState().log?.olderBefore;
    if (!this.reading && before) {
      const meanwhile: Update[][] = [];
      const done = commands
        .sessionPage(this.id, before, PAGE)
        .then((page) => this.change((log) => withOlder(log, page, meanwhile.flat())))
        .finally(() => {
          this.reading = null;
        });
      this.reading = { done, meanwhile };
    }
    return this.reading?.done ?? Promise.resolve();
  }

  /** The prompt that began a turn, which may lie in an older page. An unprompted turn has none. */
  async promptOf(turn: number): Promise<Prompt | null> {
    for (let { log } = this.store.getState(); log; { log } = this.store.getState()) {
      for (const { id, kind } of log.items.filter((item) => item.turn === turn)) {
        if (kind.type === "prompt" && !kind.steer)
          return { text: log.texts.get(id) ?? "", images: kind.images, pastes: kind.pastes, chips: kind.chips };
      }
      if (!log.olderBefore || (log.items[0]?.turn ?? turn) < turn) break;
      await this.loadOlder();
    }
    return null;
  }

  private readonly applyArrived = () => {
    const updates = this.arrived.splice(0).flat();
    this.reading?.meanwhile.push(updates);
    this.change((log) => applyUpdates(log, updates));
  };

  private change(change: (log: SessionLog) => SessionLog) {
    this.store.setState(({ log }) => ({ log: log && change(log) }));
  }
}

export function useLiveSession(id: SessionId): LiveSession {
  const live = useMemo(() => new LiveSession(id), [id]);
  useEffect(() => live.follow(), [live]);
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
