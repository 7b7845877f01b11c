import { useCallback, useState } from "react";

/** A ref for an element, and whether any of that element can be seen. */
export function useInView(atFirst: boolean) {
  const [inView, setInView] = useState(atFirst);
  const ref = useCallback((element: HTMLElement | null) => {
    if (!element) return;
    const observer = new IntersectionObserver((entries) => setInView(entries.at(-1)?.isIntersecting === true));
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return [ref, inView] as const;
}
