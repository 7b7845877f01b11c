import { useEffect, useEffectEvent, useLayoutEffect, useRef } from "react";

/** Time to see the card, so that a digit meant for the composer does not answer it. */
const PAUSE = 400;

/**
 * Gives a card the focus of an empty composer, never of words being typed. The composer gets it back when the
 * card goes, or when the user starts to type.
 */
export function useBorrowedFocus(paneFocused: boolean) {
  const card = useRef<HTMLElement>(null);
  const borrow = useEffectEvent(() => {
    const active = document.activeElement;
    const idle = active === document.body || active?.matches("[data-composer]:placeholder-shown");
    if (paneFocused && idle) card.current?.focus();
  });
  useEffect(() => {
    const timer = setTimeout(() => borrow(), PAUSE);
    return () => clearTimeout(timer);
  }, []);

  useLayoutEffect(() => {
    const element = card.current;
    if (!element) return;
    const pane = element.closest("[data-pane]");
    const giveBack = () => pane?.querySelector<HTMLElement>("[data-composer]")?.focus();
    const onKey = ({ target, key, ctrlKey, metaKey }: KeyboardEvent) => {
      if (target === element && /^\D$/u.test(key) && !ctrlKey && !metaKey) giveBack();
    };
    element.addEventListener("keydown", onKey);
    return () => {
      element.removeEventListener("keydown", onKey);
      // React hears no events while it commits, so the composer would not know that it has the focus.
      if (element.contains(document.activeElement)) queueMicrotask(giveBack);
    };
  }, []);
  return card;
}
