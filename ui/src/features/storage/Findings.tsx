import { Check, CircleAlert } from "lucide-react";
import { Badge } from "@/components/Status";
import { useLocale, useStrings } from "@/i18n";
import { KernelText } from "@/i18n/kernel";
import type { StorageCheck, StorageProblem } from "@/kernel";
import { Done } from "./JobStatus";
import { strings } from "./strings";

/** What an integrity check found, each problem with its next step. */
export function Findings({ check: { sessions, events, blobs, problems, more } }: { check: StorageCheck }) {
  const t = useStrings(strings);
  const checked = t.checked(sessions, events.toLocaleString(useLocale()), blobs);
  const isSound = problems.every(({ repaired }) => repaired);
  return (
    <div className="flex flex-col gap-2">
      {isSound ? <Done>{`${checked} ${t.sound}`}</Done> : <p>{checked}</p>}
      {problems.length > 0 && (
        <ul aria-label={t.problemList} className="divide-y rounded-lg border">
          {problems.map((problem) => (
            <Finding key={`${problem.kind} ${problem.session} ${problem.detail}`} problem={problem} />
          ))}
        </ul>
      )}
      {more > 0 && <p>{t.notListed(more)}</p>}
    </div>
  );
}

function Finding({ problem: { kind, title, detail, repairable, repaired } }: { problem: StorageProblem }) {
  const t = useStrings(strings);
  const lost = kind === "log" ? t.next.log : t.next.blob;
  return (
    <li className="flex gap-2 px-3 py-2">
      {repaired ? <Check className="h-lh text-success" /> : <CircleAlert className="h-lh text-danger" />}
      <div className="min-w-0 flex-1 wrap-anywhere">
        <p>
          <span className="mr-1 text-ink">{t.problems[kind]}</span> {title}
        </p>
        <KernelText as="p" text={detail} className="select-text text-faint text-small" />
        {!repaired && <p className="text-small">{repairable ? t.next.repair : lost}</p>}
      </div>
      {repaired && (
        <div>
          <Badge>{t.repaired}</Badge>
        </div>
      )}
    </li>
  );
}
