import { GitBranch, RotateCw } from "lucide-react";
import { TaskGraph } from "@/components/graph/TaskGraph";
import { Monogram } from "@/features/harnesses/Monogram";
import { useHarnessName } from "@/features/harnesses/queries";
import { useSettings } from "@/features/settings/settings";
import { useStrings } from "@/i18n";
import type { StepRun, WorkflowRun } from "@/kernel";
import { Elapsed, KIND_ICONS, LOOKS, StandingSign } from "./signs";
import { isLive, isSettled, numbersOf, type Standing, standingOf } from "./standing";
import { strings } from "./strings";

/** Fine dots, as on a drawing board. */
const CANVAS = "bg-[radial-gradient(var(--line)_1px,transparent_1px)] bg-size-[16px_16px] bg-center";

interface RunGraphProps {
  run: WorkflowRun;
  /** From 1. */
  selected: number;
  onSelect(step: number): void;
}

export function RunGraph({ run, selected, onSelect }: RunGraphProps) {
  const t = useStrings(strings);
  const nodeHeight = 3 * useSettings((settings) => settings.text_size) + 18;
  const steps = run.steps.map(({ step }) => step);
  const nodes = run.steps.map((one, index) => {
    const standing = standingOf(one, run.status);
    return {
      id: index + 1,
      after: numbersOf(steps, one.step.needs),
      title: one.step.id,
      state: standing,
      met: isSettled(standing),
      className: LOOKS[standing].border ?? "hover:border-ink/30",
      content: <Node {...one} standing={standing} />,
    };
  });
  return (
    <TaskGraph
      label={t.graph}
      nodes={nodes}
      nodeHeight={nodeHeight}
      selected={selected}
      onSelect={onSelect}
      className={`min-h-0 border-t bg-panel py-4 ${CANVAS}`}
    />
  );
}

function Node({ step, progress: { task }, standing }: StepRun & { standing: Standing }) {
  const t = useStrings(strings);
  const Icon = KIND_ICONS[step.kind];
  return (
    <>
      <span className="flex w-full items-center gap-1.5 text-caption">
        <Icon role="img" aria-label={t.kinds[step.kind]} className="size-3.5 text-soft" />
        <span className="mr-auto truncate font-medium">{step.id}</span>
        {step.worktree && <GitBranch role="img" aria-label={t.worktree} className="size-3 text-faint" />}
        {task.round > 0 && (
          <span
            role="img"
            aria-label={t.attemptOf(task.round + 1, step.retries + 1)}
            className="flex shrink-0 items-center gap-0.5 text-small text-soft tabular-nums"
          >
            <RotateCw className="size-3" />
            {task.round + 1}
          </span>
        )}
        {step.harness && <HarnessMark id={step.harness} />}
      </span>
      <span className="mt-0.5 flex w-full items-center gap-1.5 text-small">
        <StandingSign standing={standing} className="mr-auto" />
        {task.started_at !== null && (task.ended_at !== null || isLive(standing)) && (
          <span className="shrink-0 text-faint tabular-nums">
            <Elapsed from={task.started_at} to={task.ended_at} />
          </span>
        )}
      </span>
    </>
  );
}

const HarnessMark = ({ id }: { id: string }) => <Monogram name={useHarnessName(id)} />;
