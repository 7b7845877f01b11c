import { useEffect, useEffectEvent } from "react";
import { useWantedFocus } from "./store";

/** Calls `focus` when the user has gone to this tab. */
export function useTabFocus(tab: string, focus: () => void) {
  const wanted = useWantedFocus((id) => id === tab);
  const take = useEffectEvent(focus);
  useEffect(() => {
    if (!wanted) return;
    // After a menu that led here has given the focus back to its button.
    const frame = requestAnimationFrame(() => {
      take();
      useWantedFocus.setState(null, true);
    });
    return () => cancelAnimationFrame(frame);
  }, [wanted]);
}
