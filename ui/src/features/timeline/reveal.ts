import { create } from "zustand";
import type { SessionId } from "@/kernel";

export interface Reveal {
  item: number;
  /** Highlighted where the item holds them. */
  words: string;
}

/** What each session's timeline is asked to show. It takes its entry once it is mounted. */
export const useReveals = create<Partial<Record<SessionId, Reveal>>>(() => ({}));

/** Jumps to an item, unfolds it and tints it, now or when its session is next shown. */
export function revealItem(session: SessionId, item: number, words = "") {
  useReveals.setState({ [session]: { item, words } });
}

export function takeReveal(session: SessionId): Reveal | undefined {
  const { [session]: reveal, ...others } = useReveals.getState();
  if (reveal) useReveals.setState(others, true);
  return reveal;
}
