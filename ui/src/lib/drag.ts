import type { PointerEvent as ReactPointerEvent } from "react";

/** How far the pointer travels before a press counts as a drag. */
const SLACK = 3;

interface DragHandlers {
  move(event: PointerEvent): void;
  /** `dropped` is false when the drag was called off. */
  end?(dropped: boolean): void;
}

/** Follows a press until its release. Pointer events, because HTML drag and drop is unreliable in webviews. */
export function trackDrag(press: ReactPointerEvent<HTMLElement>, { move, end }: DragHandlers) {
  if (press.button !== 0) return;
  const listeners = new AbortController();
  const { signal } = listeners;
  const finish = (dropped: boolean) => {
    listeners.abort();
    end?.(dropped);
  };
  let dragging = false;
  const follow = (event: PointerEvent) => {
    dragging ||= Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > SLACK;
    if (dragging) move(event);
  };

  press.currentTarget.setPointerCapture(press.pointerId);
  addEventListener("pointermove", follow, { signal });
  addEventListener("pointerup", () => finish(true), { signal });
  addEventListener("pointercancel", () => finish(false), { signal });
  addEventListener("keydown", (event) => event.key === "Escape" && finish(false), { signal });
}
