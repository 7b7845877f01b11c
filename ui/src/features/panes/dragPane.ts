import type { PointerEvent as ReactPointerEvent } from "react";
import { create } from "zustand";
import { trackDrag } from "@/lib/drag";
import { move, type PaneId, type Side } from "./layout";
import { changeLayout } from "./store";

export interface Drop {
  target: PaneId;
  place: Side | "centre";
}

/** Where the pane that is being dragged would land. */
export const useDrop = create<Drop | null>(() => null);

/** How far into a pane its edges reach, as a part of its size. */
const EDGE = 0.28;

function dropAt({ clientX, clientY }: PointerEvent): Drop | null {
  const element = document.elementFromPoint(clientX, clientY)?.closest<HTMLElement>("[data-pane]");
  if (!element?.dataset.pane) return null;
  const box = element.getBoundingClientRect();
  const [x, y] = [(clientX - box.left) / box.width, (clientY - box.top) / box.height];
  const distances: [Drop["place"], number][] = [
    ["left", x],
    ["right", 1 - x],
    ["top", y],
    ["bottom", 1 - y],
    ["centre", EDGE],
  ];
  const [place] = distances.reduce((nearest, other) => (other[1] < nearest[1] ? other : nearest));
  return { target: element.dataset.pane, place };
}

export function dragPane(pane: PaneId, press: ReactPointerEvent<HTMLElement>) {
  trackDrag(press, {
    move(pointer) {
      const drop = dropAt(pointer);
      useDrop.setState(drop?.target === pane ? null : drop, true);
    },
    end(dropped) {
      const drop = useDrop.getState();
      useDrop.setState(null, true);
      if (dropped && drop) changeLayout((layout) => move(layout, pane, drop.target, drop.place));
    },
  });
}
