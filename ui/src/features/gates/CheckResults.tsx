import clsx from "clsx";
import { Check, CircleDashed, CircleSlash, Ellipsis, type LucideIcon, Timer, X } from "lucide-react";
import { useState } from "react";
import { Inset, Output } from "@/features/timeline/Inset";
import { Line } from "@/features/timeline/Line";
import { useLocale, useStrings } from "@/i18n";
import { formatDuration } from "@/i18n/format";
import { useKernelWords } from "@/i18n/kernel";
import type { CheckResult, CheckStatus } from "@/kernel";
import { nameOf } from "./parts";
import { Outcome, ReviewerLink } from "./ReviewRecord";
import { reviewStrings } from "./reviewStrings";
import { strings } from "./strings";

const ICONS: Record<CheckStatus, LucideIcon> = {
  waiting: CircleDashed,
  running: Ellipsis,
  passed: Check,
  failed: X,
  timed_out: Timer,
  cancelled: CircleSlash,
};

export function CheckResults({ results }: { results: CheckResult[] }) {
  const t = useStrings(strings);
  return (
    <ul aria-label={t.results}>
      {results.map((result, index) => (
        <Result key={index} result={result} />
      ))}
    </ul>
  );
}

function Result({ result: { check, status, output, exit_code, millis, review } }: { result: CheckResult }) {
  const t = useStrings(strings);
  const kernelWords = useKernelWords();
  const words = useStrings(reviewStrings);
  const locale = useLocale();
  const [toggled, setToggled] = useState<boolean | null>(null);
  const kind = review?.outcome.type;
  const standing = kind === "shut" ? words.noVerdict : kind === "skipped" ? words.skipped : t.statuses[status];
  const open = toggled ?? status !== "passed";
  const failed = status === "failed" || status === "timed_out";
  return (
    <li data-status={status}>
      <Line icon={ICONS[status]} fold={output ? { open, onToggle: () => setToggled(!open) } : undefined}>
        <span className={clsx("truncate text-soft", check.type === "command" && "font-mono text-small")}>
          {nameOf(check, t)}
        </span>
        <span
          className={clsx("shrink-0", failed && "text-danger", status === "passed" && kind !== "skipped" && "sr-only")}
        >
          {failed && exit_code !== null ? t.exited(exit_code) : standing}
        </span>
        {review?.reviewer && <ReviewerLink reviewer={review.reviewer} />}
        {millis >= 1000 && <span className="shrink-0 tabular-nums">{formatDuration(millis, locale)}</span>}
      </Line>
      {review && open && <Outcome outcome={review.outcome} />}
      {!review && output && open && (
        <Inset className="mb-1">
          {check.type === "command" ? <Output text={output} /> : <Output text={kernelWords(output)} fromStart />}
        </Inset>
      )}
    </li>
  );
}
