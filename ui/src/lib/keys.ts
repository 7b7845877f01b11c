import type { KeyboardEvent } from "react";

/** WebKit ends the composition before the key event that confirms it, and marks that event only with code 229. */
export const isComposing = ({ nativeEvent }: KeyboardEvent) => nativeEvent.isComposing || nativeEvent.keyCode === 229;

/** Enter alone, and not the one that confirms an input method's text. */
export const isSubmit = (event: KeyboardEvent) => event.key === "Enter" && !event.shiftKey && !isComposing(event);

/** 1 for the down arrow, -1 for the up arrow, otherwise 0. */
export function arrowStep(event: KeyboardEvent): number {
  if (isComposing(event)) return 0;
  return Number(event.key === "ArrowDown") - Number(event.key === "ArrowUp");
}
