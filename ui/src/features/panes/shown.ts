// The summaries of the sessions that the panes show.

import { create } from "zustand";
import { commands, type Session, type SessionId, toReinsError } from "@/kernel";
import { panesOf } from "./layout";
import { contentOf, fillPane, usePanes } from "./store";

export const useShown = create<Partial<Record<SessionId, Session>>>(() => ({}));

export function focusedSession(): Session | undefined {
  const state = usePanes.getState();
  return useShown.getState()[contentOf(state, state.focused).session ?? ""];
}

function shownIds(state = usePanes.getState()): SessionId[] {
  return panesOf(state.layout).flatMap((pane) => contentOf(state, pane).session ?? []);
}

function leave(session: SessionId) {
  const state = usePanes.getState();
  for (const pane of panesOf(state.layout)) {
    if (contentOf(state, pane).session === session) fillPane(pane, { session: null });
  }
}

/** A pane whose session was deleted, here or anywhere, moves on to a new one in the same project. */
export function noteShown(session: Session) {
  if (session.deleted_at !== null) leave(session.id);
  else if (shownIds().includes(session.id)) useShown.setState({ [session.id]: session });
}

async function read(id: SessionId) {
  const before = useShown.getState()[id];
  try {
    const { session } = await commands.sessionPage(id, null, 1);
    // News that came meanwhile is at least as fresh, or is followed by some that is.
    if (useShown.getState()[id] === before) noteShown(session);
  } catch (error) {
    // The pane reports any other failure itself.
    if (toReinsError(error).code === "not_found") leave(id);
  }
}

export const refreshShown = () => Promise.all(shownIds().map(read));

export function followShown() {
  usePanes.subscribe((state, before) => {
    const [ids, earlier] = [shownIds(state), shownIds(before)];
    if (earlier.some((id) => !ids.includes(id))) {
      useShown.setState((shown) => Object.fromEntries(Object.entries(shown).filter(([id]) => ids.includes(id))), true);
    }
    for (const id of ids) if (!earlier.includes(id)) read(id);
  });
}
