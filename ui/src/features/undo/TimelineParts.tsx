// What undo adds to a timeline. An opened export shows the markers, and none of the buttons.

import { Pencil, Redo2, TriangleAlert, Undo2 } from "lucide-react";
import { Button, IconButton } from "@/components/Button";
import { toastError } from "@/components/Toasts";
import { isReplayed } from "@/features/export/replayed";
import { useLive, useLog } from "@/features/session/live";
import { type Fold, Line } from "@/features/timeline/Line";
import { useStrings } from "@/i18n";
import { useKernelWords } from "@/i18n/kernel";
import type { NoUndo, Prompt, Session, Turn } from "@/kernel";
import { undoing } from "./actions";
import { strings, turnList } from "./strings";

/** The props of a button that undoes or redoes in the surrounding session. Null where that cannot be done. */
function useUndoing(run: (undo: Awaited<ReturnType<typeof undoing>>, session: Session) => Promise<void>) {
  const live = useLive();
  const disabled = useLog((log) => log.session.last_status === "running");
  const onClick = () =>
    undoing()
      .then((undo) => (live.log ? run(undo, live.log.session) : undefined))
      .catch(toastError);
  return isReplayed(live.id) ? null : { disabled, onClick };
}

export function UndoButton({ turn: { number, undone, snapshots } }: { turn: Turn }) {
  const t = useStrings(strings);
  const isLatest = useLog((log) => log.turns.every((turn) => turn.number <= number || turn.undone.conversation));
  const scope = undone.conversation ? "files" : undone.files ? "conversation" : "both";
  const props = useUndoing((undo, session) => undo.preview(session, { type: "from", turn: number }, scope));
  if (!props || (undone.conversation && (undone.files || snapshots.changed === 0))) return null;
  return <IconButton small icon={Undo2} label={isLatest ? t.undoThis : t.undoFromHere} {...props} />;
}

export function EditButton({ turn, prompt }: { turn: number; prompt: Prompt }) {
  const t = useStrings(strings);
  const undone = useLog((log) => log.turns.some(({ number, undone }) => number === turn && undone.conversation));
  const props = useUndoing((undo, session) => undo.editFrom(session, turn, prompt));
  if (!props || undone) return null;
  return <IconButton small icon={Pencil} label={t.editFromHere} {...props} />;
}

/** It is offered once, beside the session's latest turn. */
export function RedoButton({ turn }: { turn: number }) {
  const t = useStrings(strings);
  const offered = useLog(({ session }) => session.redoable > 0 && session.turns === turn);
  const props = useUndoing((undo, session) => undo.redo(session));
  if (!props || !offered) return null;
  return (
    <Button variant="ghost" {...props}>
      <Redo2 className="size-3.5" />
      {t.redo}
    </Button>
  );
}

/** Stands for turns that have left the conversation. */
export function UndoneLine({ turns, fold }: { turns: Turn[]; fold: Fold }) {
  const t = useStrings(strings);
  const numbers = turns.map(({ number }) => number);
  const filesStayed = turns.some(({ undone, snapshots }) => !undone.files && snapshots.changed > 0);
  return (
    <div data-testid="undone" className="flex items-center gap-2 py-1">
      <Line icon={Undo2} fold={fold}>
        <span className="truncate">
          {t.undone(t.turns(turnList(numbers), numbers.length))}
          {filesStayed && ` · ${t.filesStayed}`}
        </span>
      </Line>
      <span className="flex-1 border-t border-dashed" />
      <RedoButton turn={numbers.at(-1) ?? 0} />
    </div>
  );
}

export function NoUndoLine({ why }: { why: NoUndo }) {
  const t = useStrings(strings);
  const kernelWords = useKernelWords();
  return (
    <p data-testid="no-undo" className="flex gap-2 py-1 text-caption text-faint">
      {why.type !== "imported" && <TriangleAlert className="h-lh w-3.5 text-warning" />}
      <span className="min-w-0 select-text wrap-anywhere">
        {t.noUndo(why.type === "failed" ? kernelWords(why.message) : t.noUndoReasons[why.type])}
      </span>
    </p>
  );
}
