import { useQueries } from "@tanstack/react-query";
import { ErrorNote, Loading } from "@/components/Status";
import { Monogram } from "@/features/harnesses/Monogram";
import { useHarnesses } from "@/features/harnesses/queries";
import { useStrings } from "@/i18n";
import { formatBytes } from "@/i18n/format";
import { KernelText } from "@/i18n/kernel";
import { commands, type HarnessId, type HarnessInfo, type ImportSource, toReinsError } from "@/kernel";
import { revealHidden } from "@/lib/text";
import { strings } from "./strings";

/** What all the logins of one harness have. */
function sumUp(harness: HarnessInfo, sources: ImportSource[], error: unknown) {
  const sum = (field: "new" | "changed" | "known" | "bytes") => sources.reduce((all, one) => all + one[field], 0);
  const problem = error ? toReinsError(error).message : sources.find((source) => source.problem)?.problem;
  const counts = { fresh: sum("new"), changed: sum("changed"), known: sum("known") };
  return { harness, ...counts, due: counts.fresh + counts.changed, bytes: sum("bytes"), problem };
}

/** Each harness is asked by itself, so that one which hangs holds up no other. */
export function usePreview(wanted: boolean) {
  const { data, error } = useHarnesses();
  const harnesses = wanted ? (data ?? []) : [];
  const answers = useQueries({
    queries: harnesses.map(({ id }) => ({
      queryKey: ["import", "preview", id],
      queryFn: () => commands.importPreview([id]),
      gcTime: 0,
    })),
  });
  const all = harnesses.map((harness, place) => sumUp(harness, answers[place]?.data ?? [], answers[place]?.error));
  const awaited = harnesses.filter((_, place) => answers[place]?.isPending);
  return {
    found: all.filter(({ due, known, problem }) => due + known > 0 || problem),
    awaited: awaited.filter(({ installed }) => installed).map(({ name }) => name),
    isLooking: (!data && !error) || awaited.length > 0,
    error,
  };
}

interface PreviewProps extends ReturnType<typeof usePreview> {
  leftOut: HarnessId[];
  onLeftOut(harnesses: HarnessId[]): void;
}

export function Preview({ found, awaited, isLooking, error, leftOut, onLeftOut }: PreviewProps) {
  const t = useStrings(strings);
  return (
    <>
      {found.length > 0 && (
        <ul aria-label={t.sources} className="divide-y rounded-xl border bg-inset">
          {found.map(({ harness: { id, name }, fresh, changed, known, due, bytes, problem }) => (
            <li key={id} className="px-3 py-2.5">
              <label className="flex items-center gap-2.5">
                <input
                  type="checkbox"
                  className="size-4 shrink-0 accent-primary"
                  disabled={due === 0}
                  checked={due > 0 && !leftOut.includes(id)}
                  onChange={({ target }) =>
                    onLeftOut(target.checked ? leftOut.filter((other) => other !== id) : [...leftOut, id])
                  }
                />
                <Monogram name={name} />
                <span className="min-w-0 flex-1 truncate">{name}</span>
                <span className="text-right text-caption text-soft tabular-nums">
                  {[
                    fresh > 0 && t.fresh(fresh),
                    changed > 0 && t.changed(changed),
                    due === 0 && known > 0 && t.upToDate,
                    bytes > 0 && formatBytes(bytes),
                    problem && t.notListed,
                  ]
                    .filter(Boolean)
                    .join(" · ")}
                </span>
              </label>
              {problem && (
                <KernelText
                  as="p"
                  text={problem}
                  format={revealHidden}
                  className="mt-1 line-clamp-3 select-text pl-6.5 text-small text-soft wrap-anywhere"
                />
              )}
            </li>
          ))}
        </ul>
      )}
      {error && <ErrorNote error={error} />}
      {isLooking && <Loading label={awaited.length > 0 ? t.asking(awaited.join(", ")) : t.listing} />}
      {!isLooking && !error && found.length === 0 && (
        <div role="status" className="rounded-xl border bg-inset p-4 text-center">
          <p>{t.none}</p>
          <p className="mt-1 text-caption text-soft">{t.noneHelp}</p>
        </div>
      )}
    </>
  );
}
