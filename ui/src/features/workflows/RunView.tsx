import { useMutation } from "@tanstack/react-query";
import clsx from "clsx";
import { Play, Square } from "lucide-react";
import { useState } from "react";
import { Button } from "@/components/Button";
import { ErrorBoundary } from "@/components/ErrorBoundary";
import { Badge, ErrorNote, Loading } from "@/components/Status";
import { toastError } from "@/components/Toasts";
import { strings as composerStrings } from "@/features/composer/strings";
import { isReplayed } from "@/features/export/replayed";
import type { PaneId } from "@/features/panes/layout";
import { usePanes } from "@/features/panes/store";
import { withTrust } from "@/features/projects/trust";
import { Requests } from "@/features/requests/Requests";
import { useLive, useLog } from "@/features/session/live";
import { Timeline } from "@/features/timeline/Timeline";
import { useLocale, useStrings } from "@/i18n";
import { commands, type WorkflowRun } from "@/kernel";
import { canResume, labels } from "./actions";
import { useRun } from "./queries";
import { RunGraph } from "./RunGraph";
import { Part, StepDetails, Written } from "./StepDetails";
import { Elapsed, LOOKS, StandingSign } from "./signs";
import { isSettled, mostTelling, type Standing, standingOf } from "./standing";
import { strings } from "./strings";

/** With more steps, their segments run together. */
const MOST_SEGMENTS = 16;

/** A run has no turns, so this takes the place of the conversation. */
export default function RunView({ pane }: { pane: PaneId | null }) {
  const t = useStrings(strings);
  const focused = usePanes((state) => state.focused === pane);
  const { run, error } = useRun(useLive().id);
  const hasNotices = useLog((log) => log.items.length > 0);
  const [picked, setPicked] = useState<number | null>(null);
  if (!run) return error ? <ErrorNote error={error} className="m-auto p-4" /> : <Loading className="m-auto" />;

  const standings = run.steps.map((step) => standingOf(step, run.status));
  const selected = picked ?? mostTelling(standings) + 1;
  const shown = run.steps[selected - 1];
  return (
    <>
      <section
        aria-label={t.run}
        data-testid="run"
        data-status={run.status}
        className="mx-2 flex max-h-[45%] min-h-24 shrink-0 flex-col overflow-hidden rounded-lg border bg-inset"
      >
        <Summary run={run} standings={standings} />
        <RunGraph run={run} selected={selected} onSelect={(step) => setPicked(step === picked ? null : step)} />
      </section>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div tabIndex={0} className="relative min-h-0 flex-1 overflow-y-auto -outline-offset-2">
        <div className="column flex @max-3xl:flex-col gap-6 py-5 text-caption">
          <ErrorBoundary key={selected}>{shown && <StepDetails run={run} {...shown} />}</ErrorBoundary>
          <Facts run={run} />
        </div>
      </div>
      {hasNotices && (
        <div className="flex h-1/5 min-h-0 flex-col border-t">
          <Timeline />
        </div>
      )}
      {/* A lost connection has its own banner. */}
      {error && error.code !== "disconnected" && <ErrorNote error={error} className="column pb-2" />}
      <div className="column flex max-h-1/2 shrink-0 flex-col @max-xl:px-2 pb-2 @xl:pb-4 empty:hidden short:overflow-y-auto">
        {pane !== null && <Requests focused={focused} />}
      </div>
    </>
  );
}

function Summary({ run, standings }: { run: WorkflowRun; standings: Standing[] }) {
  const t = useStrings(strings);
  const words = useStrings(labels);
  const { session, cwd, status } = run;
  const cancel = useMutation({ mutationFn: () => commands.workflowAct(session, "cancel"), onError: toastError });
  const resume = useMutation({
    mutationFn: () => withTrust(cwd, () => commands.workflowAct(session, "resume")),
    onError: toastError,
  });
  const acts = !isReplayed(session);
  return (
    <div className="flex h-10 shrink-0 items-center gap-3 pr-1.5 pl-3 text-small">
      <span role="status" className="shrink-0">
        <StandingSign
          standing={status === "running" && standings.includes("waiting") ? "waiting" : status}
          className="font-medium text-caption"
        />
      </span>
      <span
        className={clsx(
          "@max-lg:hidden flex h-1.5 w-28 shrink-0 overflow-hidden rounded-full",
          standings.length <= MOST_SEGMENTS && "gap-0.5",
        )}
      >
        {standings.map((standing, index) => (
          <span key={index} className={clsx("flex-1", LOOKS[standing].fill)} />
        ))}
      </span>
      <span className="mr-auto truncate text-soft tabular-nums">
        {t.progress(standings.filter(isSettled).length, standings.length)}
        {" · "}
        <Elapsed from={run.started_at} to={run.ended_at} />
      </span>
      {run.unattended && (
        <span className="@max-lg:hidden flex pr-1.5">
          <Badge>{t.unattended}</Badge>
        </span>
      )}
      {acts && status === "running" && (
        <Button variant="ghost" disabled={cancel.isPending} onClick={() => cancel.mutate()}>
          <Square className="size-2.5 fill-current" />
          {words.cancel}
        </Button>
      )}
      {acts && canResume(status) && (
        <Button variant="primary" title={t.resumeHelp} disabled={resume.isPending} onClick={() => resume.mutate()}>
          <Play className="size-3" />
          {words.resume}
        </Button>
      )}
    </div>
  );
}

function Facts({ run }: { run: WorkflowRun }) {
  const t = useStrings(strings);
  const { levels } = useStrings(composerStrings);
  const locale = useLocale();
  return (
    <section
      aria-label={t.about}
      className="flex @3xl:w-52 shrink-0 flex-col gap-3 @max-3xl:border-t @3xl:border-l @max-3xl:pt-4 @3xl:pl-6"
    >
      <Part title={t.started}>
        <Written text={new Date(run.started_at).toLocaleString(locale, { dateStyle: "medium", timeStyle: "short" })} />
      </Part>
      <Part title={t.access}>
        <Written text={levels[run.access].name} />
      </Part>
      {Object.entries(run.inputs).map(
        ([name, value]) =>
          value && (
            <Part key={name} title={t.input(name)}>
              <Written text={value} />
            </Part>
          ),
      )}
    </section>
  );
}
