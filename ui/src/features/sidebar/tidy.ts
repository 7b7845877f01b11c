// Renaming, pinning, archiving and deleting. The lists follow from the kernel's news.

import { toast, toastError } from "@/components/Toasts";
import { takeAsKnown } from "@/features/attention/notify";
import { keepUnread } from "@/features/attention/reading";
import { fillPane, paneShowing, usePanes } from "@/features/panes/store";
import { strings as sessionStrings } from "@/features/session/strings";
import { useLocale } from "@/i18n";
import { commands, type Session } from "@/kernel";
import { strings } from "./strings";

const TITLE_IN_TOAST = 20;

let last: { id: Session["id"]; bringBack(): Promise<void>; withdraw(): void } | null = null;

export const canUndo = () => last !== null;
export const undo = () => last?.bringBack();

function withdrawUndo(id: Session["id"]) {
  if (last?.id !== id) return;
  last.withdraw();
  last = null;
}

export const togglePin = ({ id, pinned }: Session) => commands.sessionMark(id, "pinned", !pinned).catch(toastError);

export function toggleUnread(session: Session) {
  const { id, unread } = session;
  if (!unread) {
    keepUnread(id);
    takeAsKnown({ ...session, unread: true });
  }
  return commands.sessionMark(id, "unread", !unread).catch(toastError);
}

/** Brings a session back to the sidebar, even one that was archived and then deleted. */
export async function restore({ id, archived, deleted_at }: Session) {
  withdrawUndo(id);
  try {
    if (deleted_at !== null) await commands.sessionMark(id, "deleted", false);
    if (archived) await commands.sessionMark(id, "archived", false);
  } catch (error) {
    toastError(error);
  }
}

/** Archives or deletes a session, and offers to bring it back to its place. */
export async function putAway({ id, cwd, title }: Session, mark: "archived" | "deleted") {
  const pane = paneShowing(usePanes.getState(), id);
  try {
    await commands.sessionMark(id, mark, true);
  } catch (error) {
    return toastError(error);
  }
  if (pane && paneShowing(usePanes.getState(), id) === pane) fillPane(pane, { session: null });

  async function bringBack() {
    withdrawUndo(id);
    try {
      await commands.sessionMark(id, mark, false);
      const state = usePanes.getState();
      if (pane && !state.contents[pane]?.session && !paneShowing(state, id)) fillPane(pane, { session: id, cwd });
    } catch (error) {
      toastError(error);
    }
  }
  const locale = useLocale.getState();
  const letters = [...(title || sessionStrings[locale].untitled)];
  const name = letters.slice(0, TITLE_IN_TOAST).join("").trimEnd() + (letters.length > TITLE_IN_TOAST ? "…" : "");
  const t = strings[locale];
  const withdraw = toast({ text: t.done[mark](name), action: { label: t.undo, run: bringBack } });
  last = { id, bringBack, withdraw };
}

export const rename = async (session: Session) => (await import("./RenameDialog")).askForTitle(session);
