// What the rest of the interface can ask of a session's timeline, whether or not it is on screen yet.

import { create } from "zustand";
import type { SessionId } from "@/kernel";

export type Errand =
  | { type: "item"; item: number; words: string }
  | { type: "prompt"; step: 1 | -1 }
  | { type: "start" | "end" | "find" | "quote" | "copy" };

/** A timeline takes its entry as soon as it is mounted. */
export const useErrands = create<Partial<Record<SessionId, Errand>>>(() => ({}));

export const askTimeline = (session: SessionId, errand: Errand) => useErrands.setState({ [session]: errand });

/** Jumps to an item, unfolds it, tints it and highlights `words` in it. */
export const revealItem = (session: SessionId, item: number, words = "") =>
  askTimeline(session, { type: "item", item, words });

export function takeErrand(session: SessionId): Errand | undefined {
  const { [session]: errand, ...others } = useErrands.getState();
  if (errand) useErrands.setState(others, true);
  return errand;
}
