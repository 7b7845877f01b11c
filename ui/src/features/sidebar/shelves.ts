import type { Session, Shelf } from "@/kernel";

/** The most recent sessions of a shelf, newest first. */
export interface SessionList {
  sessions: Session[];
  more: boolean;
}

/** The kernel's rule for each shelf, so that news can be filed without reading the list again. */
export function isOn(shelf: Shelf, session: Session): boolean {
  if (session.deleted_at !== null) return shelf === "deleted";
  const { archived, pinned, state, unread, queue_paused } = session;
  return {
    current: !archived,
    pinned: pinned && !archived,
    attention: state === "waiting" || (!archived && (unread || queue_paused)),
    busy: state !== "idle" || session.workflow?.status === "running",
    archived,
    deleted: false,
  }[shelf];
}

/** The list with a session's new summary put in, or taken out. It is the same list if nothing changed. */
export function withNews(list: SessionList, session: Session, belongs: boolean): SessionList {
  const known = list.sessions.some(({ id }) => id === session.id);
  if (!belongs) return known ? { ...list, sessions: list.sessions.filter(({ id }) => id !== session.id) } : list;
  // One from beyond the loaded pages would become the place that the next page starts from.
  if (!known && list.more && session.updated_at < (list.sessions.at(-1)?.updated_at ?? Infinity)) return list;
  const sessions = known
    ? list.sessions.map((old) => (old.id === session.id ? session : old))
    : [session, ...list.sessions];
  return { ...list, sessions: sessions.toSorted((a, b) => b.updated_at - a.updated_at) };
}
