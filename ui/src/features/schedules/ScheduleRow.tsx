import { useMutation } from "@tanstack/react-query";
import clsx from "clsx";
import { ChevronRight, Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import { Button, IconButton } from "@/components/Button";
import { ConfirmRemoval } from "@/components/confirm";
import { Badge } from "@/components/Status";
import { toastError } from "@/components/Toasts";
import { strings as composerStrings } from "@/features/composer/strings";
import { useHarness } from "@/features/harnesses/queries";
import { Switch } from "@/features/settings/sections/controls";
import { useLocale, useStrings } from "@/i18n";
import { KernelText } from "@/i18n/kernel";
import type { Schedule } from "@/kernel";
import { baseName } from "@/lib/paths";
import { revealHidden } from "@/lib/text";
import { History } from "./History";
import { labels } from "./labels";
import { changeSchedule } from "./queries";
import { ScheduleDialog } from "./ScheduleDialog";
import { strings } from "./strings";
import { formatTime } from "./times";

export function ScheduleRow({ schedule }: { schedule: Schedule }) {
  const t = useStrings(strings);
  const { halted } = useStrings(labels);
  const { levels } = useStrings(composerStrings);
  const locale = useLocale();
  const [dialog, setDialog] = useState<"edit" | "remove" | null>(null);
  const [open, setOpen] = useState(false);
  const { mutate: change, isPending } = useMutation({ mutationFn: changeSchedule, onError: toastError });
  const { id, enabled, failures, halt } = schedule;
  const { name, when, cwd, access, job } = schedule.draft;
  const [last, next] = [schedule.runs[0], schedule.next[0]];
  const harness = useHarness(job.type === "prompt" ? job.harness : undefined);
  const who = job.type === "prompt" ? (harness?.name ?? job.harness) : t.workflowNamed(baseName(job.workflow));

  function runNow() {
    setOpen(true);
    change({ action: "run", id });
  }

  return (
    <li aria-label={name} className="flex flex-col gap-2 px-4 py-3">
      <div className="flex items-center gap-1">
        <div className="mr-3 min-w-0 flex-1">
          <p className="flex flex-wrap items-center gap-x-2">
            <span className="truncate font-medium">{revealHidden(name)}</span>
            <code className="text-small text-soft">{when}</code>
            {enabled && failures > 0 && <Badge tone="warning">{t.failures(failures)}</Badge>}
          </p>
          <p className="text-caption text-soft wrap-anywhere">
            {[
              next === undefined ? t.off : t.next(formatTime(next, locale)),
              who,
              baseName(cwd),
              levels[access].name,
            ].join(" · ")}
          </p>
        </div>
        <Button
          aria-label={t.runNamed(name)}
          className="mr-1"
          disabled={isPending || last?.status === "running"}
          onClick={runNow}
        >
          {t.runNow}
        </Button>
        <IconButton icon={Pencil} label={t.edit(name)} onClick={() => setDialog("edit")} />
        <IconButton icon={Trash2} label={t.remove(name)} className="mr-2" onClick={() => setDialog("remove")} />
        <Switch label={t.use(name)} on={enabled} onChange={(on) => change({ action: "switch", id, on })} />
      </div>
      {halt && (
        <div role="status" className="text-caption">
          <p className="text-danger">{halted}</p>
          <KernelText
            as="p"
            text={halt.reason}
            format={revealHidden}
            className="line-clamp-3 select-text text-small text-soft wrap-anywhere"
          />
        </div>
      )}
      {last ? (
        <button
          type="button"
          aria-expanded={open}
          className="flex items-center gap-2 self-start rounded-md text-caption text-soft hover:text-ink"
          onClick={() => setOpen(!open)}
        >
          <ChevronRight className={clsx("p-px transition-transform", open && "rotate-90")} />
          {open ? t.history : t.last(t.statuses[last.status], formatTime(last.started_at, locale))}
        </button>
      ) : (
        <p className="text-caption text-soft">{t.neverRan}</p>
      )}
      {last && open && <History schedule={schedule} />}
      {dialog === "edit" && <ScheduleDialog old={schedule} onClose={() => setDialog(null)} />}
      {dialog === "remove" && (
        <ConfirmRemoval
          name={schedule.draft.name}
          action={() => changeSchedule({ action: "remove", id: schedule.id })}
          onClose={() => setDialog(null)}
        >
          {t.removeText}
        </ConfirmRemoval>
      )}
    </li>
  );
}
