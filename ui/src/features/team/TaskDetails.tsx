import clsx from "clsx";
import { X } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { Button, IconButton } from "@/components/Button";
import { Markdown } from "@/components/markdown/Markdown";
import { CheckResults } from "@/features/gates/CheckResults";
import { useLocale, useStrings } from "@/i18n";
import { formatDuration } from "@/i18n/format";
import type { Check, CheckResult, Task } from "@/kernel";
import { withoutEscapes } from "@/lib/text";
import { useBench } from "./bench";
import { askToCancel } from "./dialogs";
import { TaskChip } from "./Lanes";
import { OwnerChoice } from "./OwnerChoice";
import { memberOf, partyOf } from "./parts";
import { PartyMark, TaskBadge, useProblemText } from "./signs";
import { strings } from "./strings";
import { steer } from "./useTeam";

const notRun = (check: Check): CheckResult => ({
  check,
  status: "waiting",
  output: "",
  printed: 0,
  exit_code: null,
  millis: 0,
  review: null,
});

export function TaskDetails({ task }: { task: Task }) {
  const t = useStrings(strings);
  const locale = useLocale();
  const problemText = useProblemText();
  const { lead, team, readOnly, select } = useBench();
  const { id, spec, progress, resolves } = task;
  const { state, started_at, ended_at, problem } = progress;
  const owner = memberOf(team, progress.owner);
  const checks = progress.checks.length > 0 ? progress.checks : spec.checks.map(notRun);
  const open = !readOnly && state !== "done";
  // Work that has passed is already its owner's.
  const assignable = open && state !== "merging" && state !== "conflicted" && state !== "cancelled";
  const chips = (ids: number[]) =>
    team.tasks.filter((other) => ids.includes(other.id)).map((other) => <TaskChip key={other.id} task={other} />);

  // What opened it may have gone: the board in a narrow pane, or another task's details.
  const frame = useRef<HTMLElement>(null);
  useEffect(() => {
    const focused = document.activeElement;
    if (focused === document.body || focused?.closest("[hidden]")) frame.current?.focus();
  }, []);

  return (
    <section ref={frame} tabIndex={-1} aria-label={t.details} className="flex min-h-0 flex-1 flex-col outline-none">
      <div className="flex shrink-0 items-start gap-1.5 py-2 pr-2 pl-3">
        <h3 className="line-clamp-3 min-w-0 flex-1 select-text pt-0.5 font-medium wrap-anywhere">
          <span className="font-normal text-faint tabular-nums">{`#${id}`} </span>
          {spec.title}
        </h3>
        <span className="flex h-6 items-center">
          <TaskBadge state={state} />
        </span>
        <IconButton small icon={X} label={t.closeDetails} onClick={() => select(null)} />
      </div>
      <div
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
        className="relative flex min-h-0 flex-1 flex-col gap-3 overflow-y-auto px-3 pb-3 text-caption -outline-offset-2"
      >
        {problem && (
          <p
            className={clsx(
              "select-text whitespace-pre-wrap rounded-lg bg-surface px-2.5 py-1.5 wrap-anywhere",
              state === "failed" ? "text-danger" : "text-soft",
            )}
          >
            {withoutEscapes(problemText(problem))}
          </p>
        )}
        <dl className="grid grid-cols-[auto_minmax(0,1fr)] gap-x-4 gap-y-1">
          <Fact label={t.owner}>
            {assignable ? (
              <OwnerChoice
                team={team}
                value={progress.owner}
                onChange={(owner) => owner !== progress.owner && steer(lead.id, { type: "assign", task: id, owner })}
              />
            ) : (
              <>
                {owner && <PartyMark team={team} party={partyOf(owner.id)} />}
                {owner?.spec.name ?? t.unassigned}
              </>
            )}
          </Fact>
          {spec.needs.length > 0 && <Fact label={t.needs}>{chips(spec.needs)}</Fact>}
          {resolves !== null && <Fact label={t.resolves}>{chips([resolves])}</Fact>}
          {progress.round > 0 && (
            <Fact label={t.repairs}>{t.repairsOf(Math.min(progress.round, spec.rounds), spec.rounds)}</Fact>
          )}
          {started_at !== null && ended_at !== null && (
            <Fact label={t.took}>{formatDuration(ended_at - started_at, locale)}</Fact>
          )}
        </dl>
        {checks.length > 0 && (
          <Part title={t.checks}>
            <CheckResults results={checks} />
          </Part>
        )}
        {progress.result && (
          <Part title={t.result}>
            <Markdown text={progress.result} className="text-caption!" />
          </Part>
        )}
        <Part title={t.instructions}>
          <p className="select-text whitespace-pre-wrap text-soft wrap-anywhere">{withoutEscapes(spec.prompt)}</p>
        </Part>
      </div>
      {open && (
        <div className="flex shrink-0 gap-2 border-t p-2">
          {(state === "failed" || state === "cancelled") && (
            <Button variant="primary" onClick={() => steer(lead.id, { type: "retry_task", task: id })}>
              {t.retry}
            </Button>
          )}
          {state !== "cancelled" && (
            <Button variant="ghost" onClick={() => askToCancel(lead.id, team, task)}>
              {t.cancelTask}
            </Button>
          )}
        </div>
      )}
    </section>
  );
}

const Fact = ({ label, children }: { label: string; children: ReactNode }) => (
  <>
    <dt className="flex h-7 items-center text-faint">{label}</dt>
    <dd className="flex min-h-7 min-w-0 flex-wrap items-center gap-1.5 py-0.5">{children}</dd>
  </>
);

const Part = ({ title, children }: { title: string; children: ReactNode }) => (
  <div>
    <h4 className="mb-1 font-medium text-faint text-small">{title}</h4>
    {children}
  </div>
);
