import { Quote } from "lucide-react";
import { type RefObject, useEffect, useState } from "react";
import { Button } from "@/components/Button";
import { useLive } from "@/features/session/live";
import { useStrings } from "@/i18n";
import { clamp } from "@/lib/values";
import { quote, selectedIn } from "./quote";
import { strings } from "./strings";
import { useTimelineView } from "./view";

const HEIGHT = 36;
const HALF_WIDTH = 48;

/** Floats over words that were just selected, and offers to quote them. */
export function QuoteButton({ frame }: { frame: RefObject<HTMLElement | null> }) {
  const t = useStrings(strings);
  const session = useLive().id;
  const view = useTimelineView();
  const [at, setAt] = useState<{ left: number; top: number } | null>(null);

  useEffect(() => {
    const element = frame.current;
    if (!element) return;
    const place = () => {
      const words = selectedIn(element)?.range.getBoundingClientRect();
      const box = element.getBoundingClientRect();
      if (!words || words.bottom < box.top || words.top > box.bottom) return setAt(null);
      const top = words.top - box.top >= HEIGHT ? words.top - HEIGHT : words.bottom + 6;
      setAt({
        left: clamp(words.left + words.width / 2 - box.left, HALF_WIDTH, box.width - HALF_WIDTH),
        top: Math.min(top - box.top, box.height - HEIGHT),
      });
    };
    const listeners = new AbortController();
    const options = { signal: listeners.signal, passive: true, capture: true };
    element.addEventListener("pointerup", place, options);
    element.addEventListener("keyup", place, options);
    element.addEventListener("scroll", () => setAt(null), options);
    let holding = false;
    const onSelection = () => {
      const held = holding;
      holding = selectedIn(element) !== null;
      // Words that are being selected must not scroll away under the pointer.
      if (holding) return view.viewport.stay();
      setAt(null);
      if (held && !view.store.getState().away) view.viewport.goTo(null);
    };
    document.addEventListener("selectionchange", onSelection, options);
    return () => listeners.abort();
  }, [frame, view]);

  if (!at) return null;
  return (
    <div className="floating absolute -translate-x-1/2" style={at}>
      <Button
        variant="ghost"
        onMouseDown={(event) => event.preventDefault()}
        onClick={() => {
          const selected = selectedIn(frame.current);
          getSelection()?.removeAllRanges();
          setAt(null);
          if (selected) quote(session, selected.item, selected.words);
        }}
      >
        <Quote className="size-3.5" />
        {t.quote}
      </Button>
    </div>
  );
}
