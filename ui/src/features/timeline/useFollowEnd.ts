import { type RefObject, useCallback, useLayoutEffect, useRef, useState } from "react";

/** This close to the end counts as being there. */
const NEAR = 4;

/**
 * Keeps a scroller at its end as `contentHeight` or its own size changes, until the user scrolls away.
 * Reaching the end again, or calling `follow`, resumes.
 */
export function useFollowEnd(scroller: RefObject<HTMLElement | null>, contentHeight: number) {
  const following = useRef(true);
  const lastTop = useRef(0);
  const [away, setAway] = useState(false);

  /** Only the user moves the view up and away from the end: growth leaves it still, and shrinking leaves it there. */
  const notice = useCallback((element: HTMLElement) => {
    const { scrollTop, scrollHeight, clientHeight } = element;
    if (scrollHeight - scrollTop - clientHeight <= NEAR) following.current = true;
    else if (scrollTop < lastTop.current) following.current = false;
    lastTop.current = scrollTop;
    setAway(!following.current);
  }, []);

  const keepUp = useCallback(() => {
    const element = scroller.current;
    if (!element || !following.current) return;
    element.scrollTop = element.scrollHeight;
    lastTop.current = element.scrollTop;
  }, [scroller]);

  // biome-ignore lint/correctness/useExhaustiveDependencies: a new height is the reason to scroll
  useLayoutEffect(keepUp, [contentHeight, keepUp]);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const resizes = new ResizeObserver(keepUp);
    resizes.observe(element);
    const listeners = new AbortController();
    const options = { signal: listeners.signal, passive: true };
    element.addEventListener("scroll", () => notice(element), options);
    // The wheel is heard a frame before its scroll, which a fast stream would otherwise undo.
    element.addEventListener(
      "wheel",
      ({ deltaY }) => {
        if (deltaY < 0 && element.scrollTop > 0) following.current = false;
      },
      options,
    );
    return () => {
      resizes.disconnect();
      listeners.abort();
    };
  }, [scroller, notice, keepUp]);

  const follow = useCallback(() => {
    following.current = true;
    setAway(false);
    keepUp();
  }, [keepUp]);

  /** Leaves the view where it is, for when the user opens something to read it. */
  const hold = useCallback(() => {
    following.current = false;
    // Two frames on, the row has been measured. If the end is still in view, following goes on.
    requestAnimationFrame(() => requestAnimationFrame(() => scroller.current && notice(scroller.current)));
  }, [scroller, notice]);

  return { away, follow, hold };
}
