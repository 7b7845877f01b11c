import { useQuery } from "@tanstack/react-query";
import { type ReactNode, type RefObject, useDeferredValue, useEffect, useMemo, useRef, useState } from "react";
import { ErrorNote, Loading } from "@/components/Status";
import { GateSection } from "@/features/gates/GateSection";
import { GitBar } from "@/features/git/GitBar";
import type { Owner } from "@/features/panel/owner";
import { changeTab, type PlacedTab, type ReviewTab as Tab } from "@/features/panel/store";
import { useTabFocus } from "@/features/panel/useTabFocus";
import { useShown } from "@/features/panes/shown";
import { useStrings } from "@/i18n";
import type { ReviewFile } from "@/kernel";
import { queryClient } from "@/lib/queryClient";
import { DiffView } from "./DiffView";
import { FileList } from "./FileList";
import { Footer } from "./Footer";
import { loadNotes, useSaved } from "./notes";
import { Pages } from "./pages";
import { type ReviewTarget, readReview } from "./read";
import { strings } from "./strings";
import { Toolbar } from "./Toolbar";
import { useReviewing } from "./useReviewing";

const NONE: ReviewFile[] = [];
const OUTSIDE_NAMED = 100;

function useReview(target: ReviewTarget, enabled: boolean) {
  // The panel has all under `files` read again when a turn ends.
  const queryKey = ["files", target.cwd, "review", target.session, target.scope];
  return useQuery({
    queryKey,
    async queryFn({ signal }) {
      await loadNotes();
      // A first reading is shown as it comes. A later one leaves the old in place until it is whole.
      const first = queryClient.getQueryData(queryKey) === undefined;
      return readReview(target, signal, first ? (part) => queryClient.setQueryData(queryKey, part) : undefined);
    },
    enabled,
    staleTime: 0,
    gcTime: 0,
    structuralSharing: false,
  });
}

export function ReviewTab({ owner, tab, inView }: { owner: Owner; tab: Tab & PlacedTab; inView: boolean }) {
  const t = useStrings(strings);
  const { session } = owner;
  const cwd = useShown((shown) => shown[session ?? ""]?.cwd) ?? owner.cwd;
  const target = { cwd, session, scope: tab.scope };
  const { data, error, isFetching, refetch, dataUpdatedAt } = useReview(target, inView);
  const pages = useMemo(() => new Pages(cwd), [cwd]);
  const diff = useRef<HTMLDivElement>(null);
  useTabFocus(tab.id, () => diff.current?.focus());
  // biome-ignore lint/correctness/useExhaustiveDependencies: what was gone may be back in a new reading
  useEffect(() => pages.retry(), [pages, dataUpdatedAt]);

  function empty() {
    if (error) return <ErrorNote error={error} onRetry={refetch} className="p-4" />;
    if (!data || (isFetching && data.files.length === 0)) return <Loading className="p-4" />;
    return data.files.length === 0 && <Blank>{t.nothing[tab.scope.type]}</Blank>;
  }

  return (
    <div data-testid="review" className="@container flex min-h-0 flex-1 flex-col overflow-hidden rounded-b-xl">
      <Toolbar
        target={target}
        review={error ? undefined : data}
        reading={isFetching}
        onScope={(scope) => changeTab({ ...tab, scope, sought: null })}
        onRefresh={() => queryClient.invalidateQueries({ queryKey: ["files", cwd] })}
        diff={() => diff.current}
      />
      {!error && data && data.outside.length > 0 && (
        <p
          role="note"
          className="max-h-20 shrink-0 select-text overflow-y-auto border-b px-3 py-2 text-small text-soft wrap-anywhere"
        >
          {t.outside(data.outside.length)}{" "}
          <span className="block font-mono">{data.outside.slice(0, OUTSIDE_NAMED).join(", ")}</span>
        </p>
      )}
      <Body
        {...{ tab, target, pages, diff }}
        files={(!error && data?.files) || NONE}
        empty={empty()}
        onRefresh={refetch}
      />
      {session && <GateSection session={session} />}
      <GitBar session={session} cwd={cwd} />
    </div>
  );
}

const Blank = ({ children }: { children: string }) => (
  <p className="px-6 py-16 text-center text-caption text-faint">{children}</p>
);

interface BodyProps {
  tab: Tab & PlacedTab;
  target: ReviewTarget;
  files: ReviewFile[];
  pages: Pages;
  diff: RefObject<HTMLDivElement | null>;
  /** Why there are no files, if there are none. */
  empty: ReactNode;
  onRefresh(): void;
}

/** Apart from the tab, so that scrolling draws neither the toolbar nor the controls for git and the gate. */
function Body({ tab, target, files, pages, diff, empty, onRefresh }: BodyProps) {
  const t = useStrings(strings);
  const list = useSaved((saved) => saved.list) && files.length > 0;
  const [filter, setFilter] = useState("");
  const wanted = useDeferredValue(list ? filter.trim().toLowerCase() : "");
  const matching = useMemo(
    () => (wanted ? files.filter(({ path }) => path.toLowerCase().includes(wanted)) : files),
    [files, wanted],
  );
  const review = useReviewing(tab.owner, target, matching);
  const focus = () => diff.current?.focus({ preventScroll: true });

  const sought = tab.sought !== null && files.some(({ path }) => path === tab.sought) ? tab.sought : null;
  const soughtIsShown = sought !== null && review.layout.files.some(({ file }) => file.path === sought);
  // biome-ignore lint/correctness/useExhaustiveDependencies: it runs when the file has come, and when it is shown
  useEffect(() => {
    if (sought === null) return;
    if (soughtIsShown) {
      review.goToFile(sought);
      changeTab({ ...tab, sought: null });
    } else if (filter) setFilter("");
    else review.setShowKept(true);
  }, [sought, soughtIsShown, wanted]);

  return (
    <>
      <div className="flex min-h-24 flex-1 flex-col @3xl:flex-row">
        {list && <FileList review={review} filter={filter} onFilter={setFilter} onChosen={focus} />}
        <DiffView scroller={diff} review={review} pages={pages} onRefresh={onRefresh}>
          {empty || <Blank>{matching.length === 0 ? t.noMatch : t.allKept}</Blank>}
        </DiffView>
      </div>
      <Footer review={review} files={files} onDone={focus} />
    </>
  );
}
