// What a reviewer said, and who that was.

import clsx from "clsx";
import { ErrorNote } from "@/components/Status";
import { isReplayed } from "@/features/export/replayed";
import { useHarnessName } from "@/features/harnesses/queries";
import { openChild } from "@/features/team/open";
import { Inset } from "@/features/timeline/Inset";
import { useStrings } from "@/i18n";
import type { Reviewer, ReviewFinding, ReviewOutcome, Severity } from "@/kernel";
import { reviewStrings } from "./reviewStrings";

const COLOURS: Record<Severity, string> = { blocker: "text-danger", major: "text-warning", minor: "text-faint" };

export function ReviewerLink({ reviewer: { harness, model, session } }: { reviewer: Reviewer }) {
  const t = useStrings(reviewStrings);
  const name = [useHarnessName(harness), model].filter(Boolean).join(" · ");
  return (
    <button
      type="button"
      aria-label={t.openReviewer(name)}
      disabled={isReplayed(session)}
      className="pointer-events-auto relative min-h-6 min-w-6 truncate rounded-sm text-soft underline decoration-line-strong underline-offset-2 hover:text-ink"
      onClick={() => openChild(session)}
    >
      {name}
    </button>
  );
}

export function Outcome({ outcome }: { outcome: ReviewOutcome }) {
  const t = useStrings(reviewStrings);
  switch (outcome.type) {
    case "pending":
      return null;
    case "shut":
      return <ErrorNote error={outcome.error} className="mb-1" />;
    case "skipped": {
      const { reason } = outcome;
      const plain = reason.type === "no_changes" ? t.noChanges : t.overridden;
      return (
        <p className="mb-1 pl-5.5 text-caption text-faint">
          {reason.type === "no_risk" ? t.noRisk(reason.files, reason.modules) : plain}
        </p>
      );
    }
    case "verdict":
      return (
        <Inset className="mb-1 cursor-auto select-text text-caption">
          <p className="whitespace-pre-wrap px-3 py-2 wrap-anywhere">{outcome.summary}</p>
          {outcome.findings.length > 0 && (
            <ul aria-label={t.findings} className="divide-y">
              {outcome.findings.map((finding, index) => (
                <Finding key={index} {...finding} />
              ))}
            </ul>
          )}
        </Inset>
      );
  }
}

function Finding({ file, line, severity, message }: ReviewFinding) {
  const t = useStrings(reviewStrings);
  return (
    <li className="px-3 py-2 wrap-anywhere">
      <p className="flex items-baseline gap-2">
        <span className={clsx("shrink-0 font-medium", COLOURS[severity])}>{t.severities[severity]}</span>
        {file && <code className="font-mono text-small text-soft">{line === null ? file : `${file}:${line}`}</code>}
      </p>
      <p className="whitespace-pre-wrap text-soft">{message}</p>
    </li>
  );
}
