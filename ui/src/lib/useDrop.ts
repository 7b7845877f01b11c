import { useEffect, useEffectEvent, useState } from "react";
import { useDialogs } from "./dialogs";

/** Takes files that are dropped anywhere on the window, and tells whether some are held over it. */
export function useDrop(onDrop: (dropped: DataTransfer) => unknown): boolean {
  const [held, setHeld] = useState(false);
  const take = useEffectEvent(onDrop);
  useEffect(() => {
    const listening = new AbortController();
    // WebKit does not say where a drag went, so elements are counted as it enters and leaves them.
    let depth = 0;
    const on = (type: "dragenter" | "dragleave" | "drop", step: number) => {
      const note = ({ dataTransfer }: DragEvent) => {
        const ours = dataTransfer?.types.includes("Files") && useDialogs.getState().waiting.length === 0;
        depth = ours && type !== "drop" ? Math.max(0, depth + step) : 0;
        setHeld(depth > 0);
        if (ours && dataTransfer && type === "drop") take(dataTransfer);
      };
      addEventListener(type, note, { signal: listening.signal });
    };
    on("dragenter", 1);
    on("dragleave", -1);
    on("drop", 0);
    return () => listening.abort();
  }, []);
  return held;
}
