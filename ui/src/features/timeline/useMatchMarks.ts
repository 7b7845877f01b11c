import { type RefObject, useEffect } from "react";
import { useStore } from "zustand";
import { beforeFrame } from "@/lib/frames";
import { clamp } from "@/lib/values";
import { mark, rangesIn, scrollToRange } from "./marks";
import type { TimelineView } from "./view";

/** Highlights the words that the view was sent to as rows come and go, and scrolls to the current match once. */
export function useMatchMarks(view: TimelineView, frame: RefObject<HTMLElement | null>) {
  const words = useStore(view.store, (state) => state.target?.words);
  const item = useStore(view.store, (state) => state.target?.item);
  const nth = useStore(view.store, (state) => state.target?.nth ?? 0);
  const everywhere = useStore(view.store, (state) => state.finding > 0);
  const reveals = useStore(view.store, (state) => state.reveals);

  // biome-ignore lint/correctness/useExhaustiveDependencies: being sent to the same match again scrolls to it again
  useEffect(() => {
    const timeline = frame.current?.querySelector("[role=log]");
    if (!words || !timeline) return;
    let unmarks: (() => void)[] = [];
    let arrived = false;
    let stopped = false;

    const markAll = () => {
      for (const unmark of unmarks) unmark();
      unmarks = [];
      if (stopped) return;
      for (const row of timeline.querySelectorAll<HTMLElement>(everywhere ? "[data-item]" : `[data-item="${item}"]`)) {
        const isTarget = Number(row.dataset.item) === item;
        let ranges = rangesIn(row, words);
        // A search of all sessions also finds words that stand apart.
        if (isTarget && ranges.length === 0)
          ranges = words.split(/\s+/).flatMap((word) => (word ? rangesIn(row, word) : []));
        unmarks.push(mark("match", ranges));
        if (!isTarget || row.querySelector("[aria-busy=true]")) continue;

        const skipped = Number(row.querySelector<HTMLElement>("[data-skipped-matches]")?.dataset.skippedMatches ?? 0);
        // Markdown's own signs can match and yet not be drawn.
        const current = ranges[clamp(nth - skipped, 0, ranges.length - 1)];
        if (!current) continue;
        unmarks.push(mark("current-match", [current]));
        if (!arrived) scrollToRange(current);
        arrived = true;
      }
    };

    markAll();
    const changes = new MutationObserver(() => beforeFrame(markAll));
    changes.observe(timeline, { subtree: true, childList: true, characterData: true, attributeFilter: ["aria-busy"] });
    return () => {
      stopped = true;
      changes.disconnect();
      markAll();
    };
  }, [frame, words, item, nth, everywhere, reveals]);
}
