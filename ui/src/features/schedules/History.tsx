import { useQuery } from "@tanstack/react-query";
import { CircleAlert, CircleCheck, CircleSlash } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/Button";
import { ErrorNote, Loading, Spinner } from "@/components/Status";
import { toastError } from "@/components/Toasts";
import { openNotified } from "@/features/attention/notify";
import { useLocale, useStrings } from "@/i18n";
import { KernelText } from "@/i18n/kernel";
import { commands, type Schedule, type ScheduleRun, type TurnStatus } from "@/kernel";
import { revealHidden } from "@/lib/text";
import { listing } from "./queries";
import { strings } from "./strings";
import { formatTime } from "./times";

/** A run that began this long after its time was missed. */
const LATE = 2 * 60_000;

const ICONS: Record<TurnStatus, ReactNode> = {
  running: <Spinner />,
  completed: <CircleCheck className="text-success" />,
  failed: <CircleAlert className="text-danger" />,
  cancelled: <CircleSlash className="text-faint" />,
  interrupted: <CircleSlash className="text-faint" />,
};

export function History({ schedule: { id, draft } }: { schedule: Schedule }) {
  const t = useStrings(strings);
  const { data, error, refetch } = useQuery({
    queryKey: [...listing.queryKey, id],
    queryFn: async () => (await commands.scheduleRead(id)).schedules.find((one) => one.id === id)?.runs ?? [],
  });
  if (!data) return error ? <ErrorNote error={error} onRetry={refetch} /> : <Loading />;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <ul tabIndex={0} aria-label={t.historyOf(draft.name)} className="max-h-72 overflow-y-auto rounded-md text-caption">
      {data.map((run) => (
        <Run key={run.number} run={run} />
      ))}
    </ul>
  );
}

function Run({ run: { number, session, status, message, due_at, started_at, skipped } }: { run: ScheduleRun }) {
  const t = useStrings(strings);
  const locale = useLocale();
  const cause = due_at === null ? t.byHand : started_at - due_at > LATE && t.late(formatTime(due_at, locale));
  const notes = [formatTime(started_at, locale), cause, skipped > 0 && t.skipped(skipped)].filter(Boolean);
  return (
    <li>
      <div className="flex min-h-7 items-center gap-2">
        <span className="grid size-4 shrink-0 place-items-center">{ICONS[status]}</span>
        <span className="shrink-0">{t.statuses[status]}</span>
        <span className="min-w-0 flex-1 text-soft">{notes.join(" · ")}</span>
        {session && (
          <Button
            variant="ghost"
            aria-label={t.openRun(number)}
            onClick={() => openNotified(session).catch(toastError)}
          >
            {t.open}
          </Button>
        )}
      </div>
      {message && (
        <KernelText
          as="p"
          text={message}
          format={revealHidden}
          className="mb-1 ml-6 select-text text-small text-soft wrap-anywhere"
        />
      )}
    </li>
  );
}
