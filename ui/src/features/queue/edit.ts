// Editing a queued prompt borrows the session's composer. The draft that it displaces is saved with the drafts, so
// it comes back however the edit ends.

import { changeDraft, draftOf, focusDraft, isEmpty, useDrafts } from "@/features/composer/drafts";
import { commands, type Queue, type QueuedPrompt, type SessionId, toReinsError, watch } from "@/kernel";

/** Sessions whose edit is on its way to the kernel, which may send the prompt before it answers. */
const ending = new Set<SessionId>();

/** Gives the composer back. Words that would otherwise be lost are set aside. */
function restore(session: SessionId, keepChanges: boolean) {
  changeDraft(session, ({ prompt, aside, edit }) => {
    if (!edit) return {};
    const keep = keepChanges && !isEmpty(prompt) && JSON.stringify(prompt) !== JSON.stringify(edit.original);
    return { prompt: edit.displaced, aside: keep ? [...aside, prompt] : aside, edit: null };
  });
}

export async function beginEdit(session: SessionId, { id, prompt: original }: QueuedPrompt) {
  await endEdit(session, "save");
  await commands.queueChange(session, { type: "begin_edit", id });
  changeDraft(session, ({ prompt, edit }) => ({
    prompt: original,
    edit: { id, original, displaced: edit?.displaced ?? prompt },
  }));
  focusDraft(session);
}

export async function endEdit(session: SessionId, how: "save" | "cancel") {
  const { prompt, edit } = draftOf(session);
  if (!edit) return;
  const saved = how === "save" && !isEmpty(prompt) ? prompt : null;
  ending.add(session);
  try {
    await commands.queueChange(session, { type: "end_edit", id: edit.id, prompt: saved });
    restore(session, saved !== null && draftOf(session).prompt !== saved);
  } catch (error) {
    if (toReinsError(error).code !== "too_late") throw error;
    restore(session, how === "save");
  } finally {
    ending.delete(session);
  }
  focusDraft(session);
}

/** Ends an edit whose prompt was sent or deleted in the meantime. */
export function followQueue(session: SessionId, { prompts }: Queue) {
  const { edit } = draftOf(session);
  if (edit && !ending.has(session) && !prompts.some(({ id }) => id === edit.id)) restore(session, true);
}

/** Tells the kernel, for as long as this window has an edit open, to hold its queue. */
export function holdEdits() {
  const holds = new Map<SessionId, () => void>();
  function follow() {
    for (const [session, release] of holds) {
      if (!draftOf(session).edit && holds.delete(session)) release();
    }
    for (const [session, { edit }] of Object.entries(useDrafts.getState())) {
      if (!edit || holds.has(session)) continue;
      holds.set(
        session,
        watch<null>(
          (channel) => commands.queueHoldEdits(session, channel),
          () => {},
        ),
      );
    }
  }
  follow();
  useDrafts.subscribe(follow);
}

/** Resuming ends every edit, so the one in the composer is saved first. */
export async function resumeQueue(session: SessionId) {
  await endEdit(session, "save");
  await commands.queueChange(session, { type: "resume" });
}
