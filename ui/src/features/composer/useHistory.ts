import { type KeyboardEvent, useRef } from "react";
import { toastError } from "@/components/Toasts";
import { commands, type Prompt, type SessionId } from "@/kernel";
import { arrowStep } from "@/lib/keys";
import { withoutQuotes } from "./content";
import { changeDraft, type DraftKey, draftOf, EMPTY, isEmpty } from "./drafts";
import type { EditorState } from "./useEditor";

const MOST_RECALLED = 100;

/** Up and Down walk through earlier prompts, from an empty draft and for as long as none is edited. */
export function useHistory(draft: DraftKey, cwd: string | null, session: SessionId | null, editor: EditorState) {
  const earlier = useRef<Prompt[]>([]);
  /** An edit makes a new object, which is not among them. */
  const position = () => earlier.current.indexOf(draftOf(draft).prompt);
  const recall = (index: number) => changeDraft(draft, () => ({ prompt: earlier.current[index] ?? EMPTY }));

  async function begin() {
    const prompts = await commands.promptHistory(cwd, session, MOST_RECALLED);
    if (!isEmpty(draftOf(draft).prompt)) return;
    earlier.current = prompts.map(withoutQuotes);
    recall(0);
  }

  return {
    recalling: position() >= 0,
    /** Returns whether the key was the history's. */
    handleKey(event: KeyboardEvent): boolean {
      const step = -arrowStep(event);
      if (!step || event.shiftKey || event.altKey || event.ctrlKey || event.metaKey) return false;
      const { prompt, edit } = draftOf(draft);
      // With the caret moved into a recalled prompt, the arrows go through its lines.
      if (position() >= 0 && editor.selected().start === editor.content.text.length) {
        recall(Math.min(position() + step, earlier.current.length - 1));
      } else if (step > 0 && !edit && !prompt.text && isEmpty(prompt)) begin().catch(toastError);
      else return false;
      event.preventDefault();
      return true;
    },
  };
}
