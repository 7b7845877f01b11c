import { useEffect, useRef, useState } from "react";
import { useLog } from "@/features/session/live";
import { commands, type FindHit, type ReinsError } from "@/kernel";
import { useTimelineView, useView } from "./view";

const TYPING_PAUSE = 150;
/** The kernel gives the newest of the items that match, up to this many. */
const MOST_HITS = 10_000;

interface Found {
  words: string;
  hits: FindHit[];
  error: ReinsError | null;
}

const matchesIn = (hits: FindHit[]) => hits.reduce((sum, { count }) => sum + count, 0);

/** Looks for words in the whole session, and moves the view from one match to the next. */
export function useFind(words: string) {
  const view = useTimelineView();
  const target = useView((state) => state.target);
  // Looking again when a turn ends keeps the count true, without reading the session for every delta.
  const turnChangedAt = useLog((log) => log.session.updated_at);
  const [found, setFound] = useState<Found>({ words: "", hits: [], error: null });
  const reading = useRef<Promise<unknown>>(Promise.resolve());

  // biome-ignore lint/correctness/useExhaustiveDependencies: a turn's end is a reason to look again
  useEffect(() => {
    let stale = false;
    async function look() {
      if (stale) return;
      const result = await commands.sessionFind(view.live.id, words).then(
        (hits): Found => ({ words, hits, error: null }),
        (error): Found => ({ words, hits: [], error }),
      );
      if (stale) return;
      setFound(result);
      const { target, following } = view.store.getState();
      if (target?.words === words) return;
      // The first match shown is the nearest: the next below the top of the view, or at the end, the newest.
      const from = following ? Number.POSITIVE_INFINITY : (target?.item ?? view.viewport.here()?.item ?? 0);
      const next = result.hits.find(({ item }) => item >= from);
      const hit = next ?? result.hits.at(-1);
      if (hit) view.reveal({ item: hit.item, words, nth: next ? 0 : hit.count - 1, tint: false });
      else view.store.setState({ target: null });
    }
    // One at a time, as each reads the whole session.
    const timer = setTimeout(() => {
      reading.current = reading.current.then(look);
    }, TYPING_PAUSE);
    return () => {
      stale = true;
      clearTimeout(timer);
    };
  }, [words, turnChangedAt, view]);

  const { hits, error } = found;
  const total = matchesIn(hits);
  // Steps are counted from the latest that was asked for, which the view may not have reached yet.
  const [asked, setAsked] = useState<{ words: string; item: number; nth: number } | null>(null);
  const at = [asked, target].find((match) => match?.words === found.words);
  const index = at ? matchesIn(hits.filter(({ item }) => item < at.item)) + at.nth : total - 1;

  async function step(by: 1 | -1) {
    let nth = (index + by + total) % total;
    for (const { item, count } of hits) {
      if (nth < count) {
        const match = { words: found.words, item, nth };
        setAsked(match);
        await view.reveal({ ...match, tint: false });
        return setAsked((latest) => (latest === match ? null : latest));
      }
      nth -= count;
    }
  }

  const searching = found.words !== words;
  return { number: Math.min(index + 1, total), total, capped: hits.length >= MOST_HITS, searching, error, step };
}
