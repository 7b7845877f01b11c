import clsx from "clsx";
import { Columns2 } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/Button";
import { Markdown } from "@/components/markdown/Markdown";
import { isReplayed } from "@/features/export/replayed";
import { CheckResults } from "@/features/gates/CheckResults";
import { useHarnessName } from "@/features/harnesses/queries";
import { openChild } from "@/features/team/open";
import { Inset, Output } from "@/features/timeline/Inset";
import { useStrings } from "@/i18n";
import { type Translate, useKernelWords } from "@/i18n/kernel";
import type { StepProgress, StepRun, WorkflowRun } from "@/kernel";
import { revealHidden, withoutEscapes } from "@/lib/text";
import { Elapsed, KIND_ICONS, StandingSign } from "./signs";
import { isLive, standingOf } from "./standing";
import { strings } from "./strings";

function problemOf(
  run: WorkflowRun,
  { task, exit_code }: StepProgress,
  words: typeof strings.en.problems,
  kernelWords: Translate,
) {
  const { problem } = task;
  if (!problem) return null;
  switch (problem.type) {
    case "turns_failed":
    case "broken":
      return kernelWords(problem.message);
    case "gave_up":
      return words.refused(problem.reason);
    case "need_cancelled":
      return words.blocked(run.steps[problem.need - 1]?.step.id ?? "");
    case "checks_failed":
    case "conflict":
      return exit_code ? words.exited(exit_code) : words.failed;
    default:
      return words[problem.type];
  }
}

export function StepDetails({ run, step, progress }: StepRun & { run: WorkflowRun }) {
  const t = useStrings(strings);
  const kernelWords = useKernelWords();
  const harness = useHarnessName(step.harness ?? "");
  const standing = standingOf({ step, progress }, run.status);
  const { task, folder } = progress;
  const problem = standing === "passed" ? null : problemOf(run, progress, t.problems, kernelWords);
  const fixer = standing === "fixing" ? run.steps.find((other) => other.step.id === step.fix) : undefined;
  const session = fixer?.progress.session ?? progress.session;
  const Icon = KIND_ICONS[step.kind];

  return (
    <section aria-label={t.details} className="flex min-w-0 flex-1 flex-col gap-4">
      <div className="flex items-center gap-3">
        <span className="grid size-9 shrink-0 place-items-center rounded-lg bg-selected text-soft">
          <Icon />
        </span>
        <div className="min-w-0 flex-1">
          <h3 className="truncate font-medium text-heading">{step.id}</h3>
          <p className="flex flex-wrap items-center gap-x-3 text-small text-soft tabular-nums">
            <StandingSign standing={standing} />
            <span>{[t.kinds[step.kind], harness].filter(Boolean).join(" · ")}</span>
            {task.started_at !== null && step.retries > 0 && (
              <span>{t.attemptOf(task.round + 1, step.retries + 1)}</span>
            )}
            {task.started_at !== null && (task.ended_at !== null || isLive(standing)) && (
              <span>
                <Elapsed from={task.started_at} to={task.ended_at} />
              </span>
            )}
          </p>
        </div>
        {session && !isReplayed(run.session) && (
          <Button onClick={() => openChild(session)}>
            <Columns2 className="size-3.5" />
            {fixer ? t.openFixer : t.openSession}
          </Button>
        )}
      </div>
      {problem && (
        <p
          className={clsx(
            "select-text whitespace-pre-wrap rounded-lg border bg-inset px-3 py-2 wrap-anywhere",
            standing === "failed" ? "border-danger/40 text-danger" : "text-soft",
          )}
        >
          {isLive(standing) && `${t.lastAttempt} `}
          {withoutEscapes(problem)}
          {standing === "tolerated" && ` ${t.mayFail}`}
        </p>
      )}
      <Result step={step} progress={progress} />
      {step.text && (
        <Part title={t.texts[step.kind]}>
          <Written text={step.text} code={step.kind === "command" || step.kind === "gate"} />
        </Part>
      )}
      {step.condition && (
        <Part title={standing === "skipped" ? t.conditionFailed : t.condition}>
          <Written text={step.condition} code />
        </Part>
      )}
      {step.worktree && folder && (
        <Part title={t.worktree}>
          <Written text={folder} code />
        </Part>
      )}
    </section>
  );
}

function Result({ step: { kind }, progress: { task } }: StepRun) {
  const t = useStrings(strings);
  if ((kind === "gate" || kind === "review") && task.checks.length > 0) {
    return (
      <Part title={t.checks}>
        <CheckResults results={task.checks} />
      </Part>
    );
  }
  if (!task.result) return null;
  return (
    <Part title={t.output}>
      <Inset>
        {kind === "prompt" ? <Markdown text={task.result} className="px-3 py-2.5" /> : <Output text={task.result} />}
      </Inset>
    </Part>
  );
}

export const Part = ({ title, children }: { title: string; children: ReactNode }) => (
  <div className="min-w-0">
    <h4 className="mb-1 font-medium text-faint text-small wrap-anywhere">{title}</h4>
    {children}
  </div>
);

export const Written = ({ text, code }: { text: string; code?: boolean }) => (
  <p className={clsx("select-text whitespace-pre-wrap text-soft wrap-anywhere", code && "font-mono text-small")}>
    {revealHidden(text.trim())}
  </p>
);
