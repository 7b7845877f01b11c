// A session that the user can see is read.

import { useShown } from "@/features/panes/shown";
import { paneShowing, usePanes } from "@/features/panes/store";
import { useSettingsPage } from "@/features/settings/page";
import { commands, type Session, type SessionId } from "@/kernel";

/** Marked unread by hand while in a pane. They stay so until they have left it. */
const kept = new Set<SessionId>();
const marking = new Set<SessionId>();

const inPane = (session: SessionId) => paneShowing(usePanes.getState(), session) !== undefined;

export const isWatched = (session: SessionId) =>
  inPane(session) && !document.hidden && document.hasFocus() && !useSettingsPage.getState().open;

export const keepUnread = (session: SessionId) => inPane(session) && kept.add(session);

/** Whether the session is about to be marked read, so that its dot need not flash up first. */
export const isBeingRead = ({ id, unread }: Session) => unread && !kept.has(id) && isWatched(id);

function markRead() {
  for (const id of kept) if (!inPane(id)) kept.delete(id);
  for (const session of Object.values(useShown.getState())) {
    if (!session || !isBeingRead(session) || marking.has(session.id)) continue;
    marking.add(session.id);
    // After a failure it is still unread, and the next look tries again.
    commands
      .sessionMark(session.id, "unread", false)
      .catch(() => {})
      .finally(() => marking.delete(session.id));
  }
}

export function followReading() {
  useShown.subscribe(markRead);
  useSettingsPage.subscribe(markRead);
  addEventListener("focus", markRead);
  document.addEventListener("visibilitychange", markRead);
}
