import { useMutation } from "@tanstack/react-query";
import { Check, ChevronRight } from "lucide-react";
import { Button } from "@/components/Button";
import { toastError } from "@/components/Toasts";
import { useHarnessName } from "@/features/harnesses/queries";
import { askForTrust } from "@/features/projects/trust";
import { useStrings } from "@/i18n";
import { KernelText } from "@/i18n/kernel";
import type { ImportReport, ImportSkip, SkipReason } from "@/kernel";
import { revealHidden } from "@/lib/text";
import { strings } from "./strings";

export function Result({ report }: { report: ImportReport }) {
  const t = useStrings(strings);
  const { unchanged, own, deleted, skipped, more_skipped } = report;
  const rest = [unchanged > 0 && t.unchanged(unchanged), own > 0 && t.own(own), deleted > 0 && t.deleted(deleted)];
  const reasons = [...new Set(skipped.map(({ reason }) => reason))];
  return (
    <>
      <div role="status" className="flex gap-2">
        <Check className="h-lh text-success" />
        <div>
          <p>{t.outcome(report.imported, report.updated)}</p>
          <p className="text-caption text-soft">{rest.filter(Boolean).join(" · ")}</p>
        </div>
      </div>
      {reasons.length > 0 && (
        <section aria-label={t.skipped}>
          <h3 className="mb-1.5 text-caption text-soft">{t.skipped}</h3>
          <div className="divide-y rounded-xl border bg-inset">
            {reasons.map((reason) => (
              <Reason key={reason} reason={reason} skips={skipped.filter((skip) => skip.reason === reason)} />
            ))}
          </div>
          {more_skipped > 0 && <p className="mt-1.5 text-caption text-soft">{t.moreSkipped(more_skipped)}</p>}
        </section>
      )}
    </>
  );
}

function Reason({ reason, skips }: { reason: SkipReason; skips: ImportSkip[] }) {
  const t = useStrings(strings);
  const { what, help } = t.reasons[reason];
  const folders = [...new Set(skips.map(({ detail }) => detail))];
  return (
    <details className="group" open={reason === "untrusted"}>
      <summary className="flex list-none gap-2 rounded-xl px-3 py-2 text-caption -outline-offset-2 [&::-webkit-details-marker]:hidden">
        <ChevronRight className="h-lh w-3.5 text-faint group-open:rotate-90" />
        <span className="min-w-0 flex-1">
          {what}
          <span className="block text-small text-soft">{help}</span>
        </span>
        <span className="text-soft tabular-nums">{skips.reduce((sum, { count }) => sum + count, 0)}</span>
      </summary>
      <ul className="flex select-text flex-col gap-1.5 pr-3 pb-2.5 pl-8.5 text-small text-soft wrap-anywhere">
        {reason === "untrusted"
          ? folders.map((folder) => <Untrusted key={folder} folder={folder} />)
          : skips.map((skip) => <Skipped key={`${skip.harness} ${skip.path} ${skip.detail}`} skip={skip} />)}
      </ul>
    </details>
  );
}

function Skipped({ skip: { harness, path, detail } }: { skip: ImportSkip }) {
  return (
    <li>
      <p>
        <span className="text-ink">{useHarnessName(harness)}</span>{" "}
        <span className="font-mono">{revealHidden(path)}</span>
      </p>
      {detail && <KernelText as="p" text={detail} format={revealHidden} />}
    </li>
  );
}

function Untrusted({ folder }: { folder: string }) {
  const t = useStrings(strings);
  const trust = useMutation({ mutationFn: () => askForTrust(folder), onError: toastError });
  return (
    <li className="flex min-h-7 items-center gap-2">
      <span className="min-w-0 flex-1 font-mono">{revealHidden(folder)}</span>
      {trust.data ? <span role="status">{t.trusted}</span> : <Button onClick={() => trust.mutate()}>{t.review}</Button>}
    </li>
  );
}
