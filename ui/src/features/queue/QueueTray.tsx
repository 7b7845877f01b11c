import { CirclePause, Play } from "lucide-react";
import { memo, type PointerEvent, useEffect, useLayoutEffect, useRef, useState } from "react";
import { Button } from "@/components/Button";
import { ErrorNote } from "@/components/Status";
import { toastError } from "@/components/Toasts";
import { askForTrust } from "@/features/projects/trust";
import { useLog } from "@/features/session/live";
import { useStrings } from "@/i18n";
import { commands, type Pause, type SessionId } from "@/kernel";
import { trackDrag } from "@/lib/drag";
import { clamp } from "@/lib/values";
import { followQueue, resumeQueue } from "./edit";
import { QueueRow } from "./QueueRow";
import { strings } from "./strings";

interface TrayProps {
  session: SessionId;
  cwd: string;
}

interface Drag {
  id: string;
  to: number;
  /** How far the row has been carried, in rows. */
  by: number;
}

/** The prompts that wait, on a sheet that rises from behind the composer. */
export const QueueTray = memo(({ session, cwd }: TrayProps) => {
  const t = useStrings(strings);
  const queue = useLog((log) => log.queue);
  const { prompts, paused } = queue;
  const list = useRef<HTMLOListElement>(null);
  const [drag, setDrag] = useState<Drag | null>(null);
  const [announcement, announce] = useState("");
  /** A row loses the focus when it is moved in the page. */
  const movedGrip = useRef<HTMLElement | null>(null);

  useEffect(() => followQueue(session, queue), [session, queue]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a dropped row stays where it is until the new order comes
  useLayoutEffect(() => {
    setDrag(null);
    movedGrip.current?.focus();
    movedGrip.current = null;
  }, [queue]);

  if (prompts.length === 0) return null;

  function move(id: string, to: number, grip: HTMLElement) {
    if (!prompts[to] || prompts[to].id === id) return setDrag(null);
    movedGrip.current = grip;
    commands.queueChange(session, { type: "move", id, to }).then(
      () => announce(t.moved(to + 1, prompts.length)),
      (error) => {
        setDrag(null);
        toastError(error);
      },
    );
  }

  function startDrag(press: PointerEvent<HTMLElement>, id: string, from: number) {
    const grip = press.currentTarget;
    const height = grip.closest("li")?.offsetHeight ?? 1;
    const scrolled = () => list.current?.scrollTop ?? 0;
    const origin = press.clientY + scrolled();
    let to = from;
    trackDrag(press, {
      move({ clientY }) {
        const by = clamp((clientY + scrolled() - origin) / height, -from, prompts.length - 1 - from);
        to = from + Math.round(by);
        setDrag({ id, to, by });
        list.current?.children[from]?.scrollIntoView({ block: "nearest" });
      },
      end: (dropped) => move(id, dropped ? to : from, grip),
    });
  }

  const from = prompts.findIndex(({ id }) => id === drag?.id);
  function shiftOf(index: number): number {
    if (!drag || from < 0) return 0;
    if (index === from) return drag.by;
    return Number(drag.to <= index && index < from) - Number(from < index && index <= drag.to);
  }

  return (
    <section
      aria-label={t.queue}
      data-paused-queue={paused ? session : undefined}
      className="-mb-2 mx-3 flex min-h-17 flex-col rounded-t-xl border border-b-0 bg-inset transition duration-150 starting:translate-y-3 starting:opacity-0"
    >
      {paused ? (
        <Paused session={session} cwd={cwd} pause={paused} />
      ) : (
        <p className="shrink-0 px-3 pt-2 text-faint text-small">{t.queued(prompts.length)}</p>
      )}
      <ol ref={list} className="max-h-[min(152px,22vh)] min-h-0 overflow-y-auto p-1 short:max-h-10">
        {prompts.map((queued, index) => (
          <QueueRow
            key={queued.id}
            session={session}
            queued={queued}
            shift={shiftOf(index)}
            carried={index === from}
            onGrab={(press) => startDrag(press, queued.id, index)}
            onStep={(step, grip) => move(queued.id, index + step, grip)}
          />
        ))}
      </ol>
      <p aria-live="polite" className="sr-only">
        {announcement}
      </p>
    </section>
  );
});

function Paused({ session, cwd, pause }: TrayProps & { pause: Pause }) {
  const t = useStrings(strings);
  const error = pause.type === "refused" ? pause.error : null;
  const untrusted = error?.code === "untrusted";

  async function resume() {
    if (!untrusted || (await askForTrust(cwd))) await resumeQueue(session);
  }

  return (
    <div className="shrink-0 border-b py-1 pr-1 pl-2.5">
      <div className="flex items-center gap-2 text-caption">
        <CirclePause className="size-3.5 text-warning" />
        <p role="status" className="min-w-0 flex-1 text-soft">
          {untrusted ? t.untrusted : t.paused[pause.type]}
        </p>
        <Button onClick={() => resume().catch(toastError)}>
          {!untrusted && <Play className="size-3" />}
          {untrusted ? t.review : t.resume}
        </Button>
      </div>
      {error && !untrusted && <ErrorNote error={error} className="py-1" />}
    </div>
  );
}
