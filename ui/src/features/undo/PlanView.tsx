import { ChevronRight, TriangleAlert } from "lucide-react";
import { useMemo } from "react";
import { useStrings } from "@/i18n";
import { useKernelWords } from "@/i18n/kernel";
import type { OutsidePath, PlannedFile, UndoGap, UndoPlan } from "@/kernel";
import { revealHidden } from "@/lib/text";
import { type Picking, PlannedFiles } from "./PlannedFiles";
import { strings, turnList } from "./strings";

/** Those that need a look come first. A picked file still has its reason, so its row does not move. */
const rankOf = ({ reason, verdict }: PlannedFile) => (reason ? 0 : verdict === "safe" ? 2 : 1);

/** What happens, or has happened, to the files. */
export function PlanView({ plan, picking }: { plan: UndoPlan; picking?: Picking }) {
  const t = useStrings(strings);
  const { gaps, outside } = plan;
  const files = useMemo(() => plan.files.toSorted((a, b) => rankOf(a) - rankOf(b)), [plan.files]);
  if (plan.scope === "conversation") return null;
  return (
    <>
      <Gaps gaps={gaps} />
      {files.length === 0 && gaps.length === 0 && <p className="text-caption text-faint">{t.noFiles}</p>}
      {files.length > 0 && (
        <div className="overflow-hidden rounded-lg border bg-inset">
          <Tally plan={plan} picking={picking} />
          <PlannedFiles files={files} picking={picking} />
        </div>
      )}
      {outside.length > 0 && <Outside paths={outside} />}
    </>
  );
}

function Tally({ plan, picking }: { plan: UndoPlan; picking?: Picking }) {
  const t = useStrings(strings);
  const pickable = useMemo(() => plan.files.flatMap(({ pickable, path }) => (pickable ? [path] : [])), [plan.files]);
  const verdicts = (["safe", "merged", "kept"] as const).filter((verdict) => plan[verdict] > 0);
  return (
    <div className="flex min-h-8 items-center justify-between gap-2 border-b px-3 text-small text-soft">
      <span role="status">{verdicts.map((verdict) => t.tally[verdict](plan[verdict])).join(" · ")}</span>
      {picking && pickable.length > 1 && (
        <label className="flex min-h-6 items-center gap-2">
          {t.pickAll(pickable.length)}
          <input
            type="checkbox"
            className="accent-soft"
            checked={picking.picks.length >= pickable.length}
            onChange={({ target }) => picking.onChange(target.checked ? pickable : [])}
          />
        </label>
      )}
    </div>
  );
}

/** Turns that lack snapshots for the same reason share a line. */
function Gaps({ gaps }: { gaps: UndoGap[] }) {
  const t = useStrings(strings);
  const kernelWords = useKernelWords();
  const whyOf = ({ pruned, message }: UndoGap) => (pruned ? t.pruned : kernelWords(message));
  return [...new Set(gaps.map(whyOf))].map((why) => {
    const turns = gaps.filter((gap) => whyOf(gap) === why).map(({ turn }) => turn);
    return (
      <div key={why} className="flex gap-2 text-caption">
        <TriangleAlert className="h-lh text-warning" />
        <div className="min-w-0">
          <p>{t.gap(t.turns(turnList(turns), turns.length))}</p>
          <p className="select-text text-small text-soft wrap-anywhere">{why}</p>
        </div>
      </div>
    );
  });
}

function Outside({ paths }: { paths: OutsidePath[] }) {
  const t = useStrings(strings);
  return (
    <details className="group text-caption text-soft">
      <summary className="flex min-h-6 cursor-default list-none items-center gap-1 rounded-md hover:text-ink [&::-webkit-details-marker]:hidden">
        <ChevronRight className="size-3.5 group-open:rotate-90" />
        <span className="shrink-0">{t.outside}</span>
        <span className="truncate font-mono text-faint text-small group-open:hidden">
          {paths.map(({ path }) => revealHidden(path)).join("  ")}
        </span>
      </summary>
      <ul className="mt-1 flex flex-col gap-1 pl-4.5 text-small">
        {paths.map(({ path, why }) => (
          <li key={path} className="flex justify-between gap-3">
            <span className="select-text font-mono wrap-anywhere">{revealHidden(path)}</span>
            <span className="shrink-0 text-faint">{t.outsideReasons[why]}</span>
          </li>
        ))}
      </ul>
    </details>
  );
}
