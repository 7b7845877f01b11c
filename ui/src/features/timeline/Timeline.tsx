import { useMutation } from "@tanstack/react-query";
import { useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDown } from "lucide-react";
import { useCallback, useEffect, useMemo, useRef, useState } from "react";
import { IconButton } from "@/components/Button";
import { ErrorBoundary } from "@/components/ErrorBoundary";
import { ErrorNote, Loading } from "@/components/Status";
import { useLive, useLog } from "@/features/session/live";
import { useStrings } from "@/i18n";
import { ItemRow } from "./ItemRow";
import { buildRows, type Toggled } from "./rows";
import { strings } from "./strings";
import { TurnEnd } from "./TurnEnd";
import { useFollowEnd } from "./useFollowEnd";

const ESTIMATED_HEIGHT = 56;
/** An older page is read once the view is within this many rows of the first. */
const LOAD_AHEAD = 4;

export function Timeline() {
  const t = useStrings(strings);
  const live = useLive();
  const items = useLog((log) => log.items);
  const turns = useLog((log) => log.turns);
  const olderBefore = useLog((log) => log.olderBefore);
  // Kept here, because a row that scrolls out of view is unmounted.
  const [toggled, setToggled] = useState<Toggled>(new Map());
  const rows = useMemo(() => buildRows(items, turns, toggled), [items, turns, toggled]);

  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => rows[index]?.key ?? index, [rows]),
    estimateSize: () => ESTIMATED_HEIGHT,
    initialOffset: () => rows.length * ESTIMATED_HEIGHT,
    overscan: 6,
    paddingEnd: 12,
    // The list keeps the view still when a page is put before it. Following the end is left to `useFollowEnd`.
    anchorTo: "end",
    scrollEndThreshold: -1,
  });
  const visible = list.getVirtualItems();
  const { away, follow, hold } = useFollowEnd(scroller, list.getTotalSize());

  const lastPrompt = items.findLast(({ kind, parent }) => kind.type === "prompt" && parent === null)?.id;
  useEffect(() => {
    if (lastPrompt !== undefined) follow();
  }, [lastPrompt, follow]);

  const { mutate: loadOlder, error: olderError, isPending } = useMutation({ mutationFn: () => live.loadOlder() });
  const nearStart = (visible[0]?.index ?? Number.POSITIVE_INFINITY) < LOAD_AHEAD;
  useEffect(() => {
    if (nearStart && olderBefore !== null) loadOlder();
  }, [nearStart, olderBefore, loadOlder]);

  const toggle = useCallback(
    (item: number, open: boolean) => {
      hold();
      setToggled((before) => new Map(before).set(item, open));
    },
    [hold],
  );

  return (
    <div className="relative min-h-0 flex-1 overflow-hidden">
      <div
        ref={scroller}
        role="log"
        aria-label={t.timeline}
        aria-live="off"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
        className="absolute inset-0 overflow-y-auto overflow-x-hidden [overflow-anchor:none] focus-visible:-outline-offset-2"
      >
        <div className="relative" style={{ height: list.getTotalSize() }}>
          {/* Rows are in normal flow, so one that grows pushes the next down before it is measured. */}
          <div className="column absolute inset-x-0" style={{ top: visible[0]?.start ?? 0 }}>
            {visible.map(({ index, key }) => {
              const row = rows[index];
              return (
                <div key={key} ref={list.measureElement} data-index={index} className="flow-root">
                  <ErrorBoundary>
                    {row?.type === "turn" && <TurnEnd turn={row.turn} />}
                    {row?.type === "item" && (
                      <ItemRow item={row.item} depth={row.depth} open={row.open} steps={row.steps} onToggle={toggle} />
                    )}
                  </ErrorBoundary>
                </div>
              );
            })}
          </div>
        </div>
      </div>
      <div className="pointer-events-none absolute inset-x-3 top-0 h-3 bg-linear-to-b from-panel" />
      <div className="pointer-events-none absolute inset-x-3 bottom-0 h-4 bg-linear-to-t from-panel" />
      {rows.length === 0 && <p className="absolute inset-0 grid place-items-center text-faint">{t.empty}</p>}
      <div className="absolute inset-x-0 top-1 mx-auto w-fit">
        {isPending && <Loading label={t.loadingOlder} className="floating px-3 py-1" />}
        {olderError && nearStart && <ErrorNote error={olderError} onRetry={loadOlder} className="floating p-3" />}
      </div>
      {away && (
        <IconButton
          icon={ArrowDown}
          variant="secondary"
          label={t.toEnd}
          className="absolute inset-x-0 bottom-3 mx-auto border shadow-float"
          onClick={follow}
        />
      )}
    </div>
  );
}
