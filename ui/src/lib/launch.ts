// The first frame holds the composer and little else. What is slow to read and draw follows it.

import { useDeferredValue } from "react";
import { create } from "zustand";

const useHasLaunched = create<boolean>(() => false);
let composerShown = false;

export const endLaunch = () => useHasLaunched.setState(true, true);

/** Turns true in a render that gives way to typing. */
export const useLaunched = () => useDeferredValue(useHasLaunched());

/** A composer has the focus, so the launch ends with this frame. The mark is for profilers and benchmarks. */
export function noteComposer() {
  if (composerShown) return;
  composerShown = true;
  requestAnimationFrame(() =>
    setTimeout(() => {
      performance.mark("ready");
      endLaunch();
    }),
  );
}
