import { ArrowDown } from "lucide-react";
import { type KeyboardEvent, type RefObject, useCallback, useLayoutEffect, useMemo, useRef, useState } from "react";
import { Button } from "@/components/Button";
import { FileOpener } from "@/components/markdown/FileLink";
import { useDelegates } from "@/features/delegation/useDelegates";
import { isReplayed } from "@/features/export/replayed";
import { openFile } from "@/features/panel/store";
import { useLive, useLog } from "@/features/session/live";
import { inWindow } from "@/features/session/log";
import { useStrings } from "@/i18n";
import { Edge } from "./Edge";
import { FindBar } from "./FindBar";
import { Minimap } from "./Minimap";
import { QuoteButton } from "./QuoteButton";
import { RowView } from "./RowView";
import { buildRows, itemKey } from "./rows";
import { strings } from "./strings";
import { useErrandRunner } from "./useErrandRunner";
import { useMatchMarks } from "./useMatchMarks";
import { TimelineView, useTimelineView, useView, ViewContext } from "./view";
import { END_GAP } from "./viewport";
import "./timeline.css";

/** The next page is read once no more than this many rows are left undrawn on its side. */
const LOAD_AHEAD = 4;

export function Timeline() {
  const live = useLive();
  const cwd = useLog((log) => log.session.cwd);
  const [view] = useState(() => new TimelineView(live));
  const frame = useRef<HTMLDivElement>(null);
  const open = useCallback((path: string, line?: number) => openFile(cwd, path, line), [cwd]);
  // An export may name any folder, and has no composer.
  const replayed = isReplayed(live.id);
  useErrandRunner(view, frame);
  useMatchMarks(view, frame);

  return (
    <ViewContext value={view}>
      <FileOpener value={replayed ? null : open}>
        <div ref={frame} className="relative flex min-h-0 flex-1 flex-col overflow-hidden">
          <FindBar frame={frame} />
          <div className="relative min-h-0 flex-1">
            <Rows />
            <div className="pointer-events-none absolute inset-x-3 top-0 h-3 pictured:hidden bg-linear-to-b from-panel" />
            <div className="pointer-events-none absolute inset-x-3 bottom-0 h-3 pictured:hidden bg-linear-to-t from-panel" />
            <Minimap />
            <ToEnd frame={frame} />
          </div>
          {!replayed && <QuoteButton frame={frame} />}
        </div>
      </FileOpener>
    </ViewContext>
  );
}

function Rows() {
  const t = useStrings(strings);
  const { live, viewport, showAtTop, showEnd } = useTimelineView();
  const items = useLog((log) => log.items);
  const turns = useLog((log) => log.turns);
  const olderBefore = useLog((log) => log.olderBefore);
  const newerFrom = useLog((log) => log.newerFrom);
  const pinned = useLog((log) => (log.freshPrompt === null ? null : itemKey(log.freshPrompt)));
  const toggled = useView((state) => state.toggled);
  const following = useView((state) => state.following);
  useView((state) => state.drawings);
  const delegates = useDelegates();
  const rows = useMemo(
    () => buildRows({ items, turns, olderBefore, newerFrom }, toggled, delegates),
    [items, turns, olderBefore, newerFrom, toggled, delegates],
  );
  const span = viewport.span(rows);

  const scroller = useRef<HTMLDivElement>(null);
  const sheet = useRef<HTMLDivElement>(null);
  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (!scroller.current || !sheet.current || !list.current) return;
    return viewport.attach({ scroller: scroller.current, sheet: sheet.current, list: list.current });
  }, [viewport]);

  useLayoutEffect(() => {
    const near = rows.slice(Math.max(0, span.from - 2 * LOAD_AHEAD), span.to + 2 * LOAD_AHEAD);
    // A subagent's call from before the window says nothing of where the view is, unless it is folded.
    const ids = near.flatMap(({ first, last }) =>
      first === last && !inWindow({ olderBefore, newerFrom }, first) ? [] : [first, last],
    );
    if (ids.length > 0)
      live.look({ first: Math.min(...ids), last: following ? Number.POSITIVE_INFINITY : Math.max(...ids) });
    viewport.drawn({ rows, span, holdsEnd: newerFrom === null, pinned });
  });

  /** The browser's own Home and End would stop at the edges of what is loaded. */
  function onKeyDown(event: KeyboardEvent) {
    if (event.target !== event.currentTarget || (event.key !== "Home" && event.key !== "End")) return;
    event.preventDefault();
    if (event.key === "Home") showAtTop(1);
    else showEnd();
  }

  return (
    <>
      <div
        ref={scroller}
        role="log"
        aria-label={t.timeline}
        aria-live="off"
        data-loaded={items.length}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
        className="absolute inset-0 overflow-y-auto overflow-x-hidden contain-strict [overflow-anchor:none] focus-visible:-outline-offset-2"
        onKeyDown={onKeyDown}
      >
        <div ref={sheet} style={{ paddingTop: span.above, paddingBottom: span.below + END_GAP }}>
          <div ref={list} className="column">
            {rows.slice(span.from, span.to).map((row) => (
              <RowView key={row.key} row={row} />
            ))}
          </div>
        </div>
      </div>
      {rows.length === 0 && <p className="absolute inset-0 grid place-items-center text-faint">{t.empty}</p>}
      {olderBefore !== null && span.from <= LOAD_AHEAD && <Edge side="older" at={olderBefore} />}
      {newerFrom !== null && span.to >= rows.length - LOAD_AHEAD && <Edge side="newer" at={newerFrom} />}
    </>
  );
}

function ToEnd({ frame }: { frame: RefObject<HTMLElement | null> }) {
  const t = useStrings(strings);
  const { showEnd } = useTimelineView();
  if (!useView((state) => state.away)) return null;
  function go() {
    // The button is about to go, and the focus must not go with it.
    frame.current?.querySelector<HTMLElement>("[role=log]")?.focus({ preventScroll: true });
    showEnd();
  }
  return (
    <div className="absolute inset-x-0 bottom-3 mx-auto w-fit overflow-hidden rounded-full border bg-card shadow-xs">
      <Button variant="ghost" className="rounded-full! px-3 -outline-offset-2!" onClick={go}>
        <ArrowDown className="size-3.5" />
        {t.toEnd}
      </Button>
    </div>
  );
}
