import clsx from "clsx";
import { ArrowUp, GripVertical, Paperclip, Pencil, Trash2 } from "lucide-react";
import type { KeyboardEvent, PointerEvent } from "react";
import { Button, IconButton } from "@/components/Button";
import { Badge } from "@/components/Status";
import { toastError } from "@/components/Toasts";
import { summaryOf } from "@/features/composer/content";
import { focusDraft, useDraft } from "@/features/composer/drafts";
import { useLog } from "@/features/session/live";
import { useStrings } from "@/i18n";
import { commands, type QueuedPrompt, type SessionId } from "@/kernel";
import { arrowStep } from "@/lib/keys";
import { beginEdit } from "./edit";
import { strings } from "./strings";

interface QueueRowProps {
  session: SessionId;
  queued: QueuedPrompt;
  /** How far from its place it is drawn during a drag, in rows. */
  shift: number;
  carried: boolean;
  onGrab(press: PointerEvent<HTMLElement>): void;
  onStep(step: number, grip: HTMLElement): void;
}

export function QueueRow({ session, queued, shift, carried, onGrab, onStep }: QueueRowProps) {
  const t = useStrings(strings);
  const { id, prompt, editing } = queued;
  const running = useLog((log) => log.session.last_status === "running");
  const inComposer = useDraft(session, ({ edit }) => edit?.id === id);
  const attachments = prompt.images.length + prompt.pastes.length;
  const summary = summaryOf(prompt);

  async function takeOut(type: "send_now" | "remove") {
    // The row is about to go, and the focus would go with it.
    focusDraft(session);
    await commands.queueChange(session, { type, id });
  }

  function handleKey(event: KeyboardEvent<HTMLElement>) {
    const step = arrowStep(event);
    if (!step) return;
    event.preventDefault();
    onStep(step, event.currentTarget);
  }

  return (
    <li
      className={clsx(
        "flex h-8 items-center gap-1 rounded-lg pr-0.5 text-caption",
        carried ? "relative z-10 bg-menu-hover" : "hover:bg-hover",
        !carried && shift !== 0 && "transition-[translate]",
      )}
      style={shift ? { translate: `0 ${shift * 100}%` } : undefined}
    >
      <button
        type="button"
        aria-label={t.move}
        className="grid size-6 shrink-0 cursor-grab touch-none place-items-center rounded-md text-faint active:cursor-grabbing"
        onPointerDown={onGrab}
        onKeyDown={handleKey}
      >
        <GripVertical className="size-3.5" />
      </button>
      <span data-testid="queued" title={summary} className={clsx("min-w-0 flex-1 truncate", editing && "text-faint")}>
        {summary}
      </span>
      {attachments > 0 && (
        <span
          role="img"
          aria-label={t.attachments(attachments)}
          className="flex shrink-0 items-center gap-0.5 px-1 text-faint text-small"
        >
          <Paperclip className="size-3" />
          {attachments}
        </span>
      )}
      {editing && <Badge>{t.editing}</Badge>}
      {!inComposer && (
        <>
          <Button
            variant="ghost"
            aria-label={t.sendNow}
            title={running ? t.sendNowHelp : t.sendNow}
            className="max-h-6 shrink-0 rounded-md"
            onClick={() => takeOut("send_now").catch(toastError)}
          >
            <ArrowUp className="size-3.5" />
            <span className="@max-md:hidden">{t.sendNow}</span>
          </Button>
          <IconButton small icon={Pencil} label={t.edit} onClick={() => beginEdit(session, queued).catch(toastError)} />
        </>
      )}
      <IconButton small icon={Trash2} label={t.delete} onClick={() => takeOut("remove").catch(toastError)} />
    </li>
  );
}
