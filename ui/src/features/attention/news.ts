import type { Session, SessionId } from "@/kernel";

export type News = "asks" | "completed" | "failed";

const REMEMBERED = 500;

/** What a summary says that is worth a notification. A turn that the queue will follow with another is not. */
function newsIn({ state, last_status, unread, queued, queue_paused, deleted_at, workflow }: Session): News | null {
  if (deleted_at !== null) return null;
  if (state === "waiting") return "asks";
  if (state === "running" || !unread || (queued > 0 && !queue_paused)) return null;
  if (workflow) return workflow.status === "passed" ? "completed" : workflow.status === "failed" ? "failed" : null;
  return last_status === "completed" || last_status === "failed" ? last_status : null;
}

/** Picks from the stream of summaries, which repeat themselves, what has happened after the time `since`. */
export function newsReader(since: number): (session: Session) => News | null {
  const told = new Map<SessionId, { asking: boolean; ended: number }>();
  return (session) => {
    const { id, turns, updated_at } = session;
    const news = newsIn(session);
    const before = told.get(id);
    const ends = news !== null && news !== "asks";
    // A run has no turns to count, and can end again once it is resumed.
    const earlier = session.workflow?.status === "running" ? -1 : (before?.ended ?? 0);
    told.delete(id);
    told.set(id, { asking: news === "asks", ended: ends ? turns : earlier });
    if (told.size > REMEMBERED) told.delete(told.keys().next().value ?? id);
    const fresh = ends ? before?.ended !== turns && updated_at >= since : !before?.asking;
    return fresh ? news : null;
  };
}
