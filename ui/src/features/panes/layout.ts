// The arrangement of panes: a binary tree of splits. Every function here is pure.

import { clamp, isRecord } from "@/lib/values";

export type PaneId = string;
export type Side = "left" | "right" | "top" | "bottom";
export type Layout = PaneId | Split;

export interface Split {
  direction: "row" | "column";
  /** The first child's part of the space, in percent. */
  share: number;
  children: [Layout, Layout];
}

/** The child to take at each level, from the root. */
export type Path = (0 | 1)[];

/** In percent of the whole area. */
export interface Box {
  left: number;
  top: number;
  width: number;
  height: number;
}

export const MOST_PANES = 4;
export const LEAST_SHARE = 25;
export const MOST_SHARE = 75;

const isPane = (layout: Layout): layout is PaneId => typeof layout === "string";

export const panesOf = (layout: Layout): PaneId[] => (isPane(layout) ? [layout] : layout.children.flatMap(panesOf));

export function isLayout(value: unknown): value is Layout {
  if (!isRecord(value)) return typeof value === "string";
  const { direction, share, children } = value;
  return (
    (direction === "row" || direction === "column") &&
    typeof share === "number" &&
    share === clamp(share, LEAST_SHARE, MOST_SHARE) &&
    Array.isArray(children) &&
    children.length === 2 &&
    children.every(isLayout)
  );
}

function replace(layout: Layout, replacement: (pane: PaneId) => Layout): Layout {
  if (isPane(layout)) return replacement(layout);
  return { ...layout, children: [replace(layout.children[0], replacement), replace(layout.children[1], replacement)] };
}

/** How many panes stand side by side in a direction. */
function span(layout: Layout, direction: Split["direction"]): number {
  if (isPane(layout)) return 1;
  const spans = layout.children.map((child) => span(child, direction));
  return layout.direction === direction ? spans.reduce((a, b) => a + b) : Math.max(...spans);
}

export const evenShare = (split: Split) =>
  (100 * span(split.children[0], split.direction)) / span(split, split.direction);

/** Evens out the splits of one direction, so that three columns are thirds and not a half and two quarters. */
function balance(layout: Layout, direction: Split["direction"]): Layout {
  if (isPane(layout)) return layout;
  return {
    ...layout,
    share: layout.direction === direction ? evenShare(layout) : layout.share,
    children: [balance(layout.children[0], direction), balance(layout.children[1], direction)],
  };
}

export function insert(layout: Layout, target: PaneId, side: Side, added: PaneId): Layout {
  const direction = side === "left" || side === "right" ? "row" : "column";
  const children: Split["children"] = side === "left" || side === "top" ? [added, target] : [target, added];
  return balance(
    replace(layout, (pane) => (pane === target ? { direction, share: 50, children } : pane)),
    direction,
  );
}

/** The last pane stays. */
export function remove(layout: Layout, pane: PaneId): Layout {
  let closed: Split | undefined;
  const without = (node: Layout): Layout => {
    if (isPane(node)) return node;
    const [first, second] = node.children;
    if (first !== pane && second !== pane) return { ...node, children: [without(first), without(second)] };
    closed = node;
    return first === pane ? second : first;
  };
  const rest = without(layout);
  return closed ? balance(rest, closed.direction) : layout;
}

/** Puts a pane beside another, or has the two change places. */
export function move(layout: Layout, pane: PaneId, target: PaneId, place: Side | "centre"): Layout {
  if (pane === target) return layout;
  if (place !== "centre") return insert(remove(layout, pane), target, place, pane);
  return replace(layout, (other) => (other === pane ? target : other === target ? pane : other));
}

export function resize(layout: Layout, [step, ...rest]: Path, share: number): Layout {
  if (isPane(layout)) return layout;
  if (step === undefined) return { ...layout, share: clamp(share, LEAST_SHARE, MOST_SHARE) };
  const children: Split["children"] = [...layout.children];
  children[step] = resize(children[step], rest, share);
  return { ...layout, children };
}

export function divide(box: Box, direction: Split["direction"], share: number): [Box, Box] {
  const [start, size] = direction === "row" ? (["left", "width"] as const) : (["top", "height"] as const);
  const first = (box[size] * share) / 100;
  return [
    { ...box, [size]: first },
    { ...box, [start]: box[start] + first, [size]: box[size] - first },
  ];
}

export interface Arrangement {
  panes: { pane: PaneId; box: Box }[];
  splits: { split: Split; path: Path; box: Box }[];
}

/** Where each pane and each split lies. */
export function arrange(layout: Layout): Arrangement {
  const arrangement: Arrangement = { panes: [], splits: [] };
  const visit = (node: Layout, path: Path, box: Box) => {
    if (isPane(node)) {
      arrangement.panes.push({ pane: node, box });
      return;
    }
    arrangement.splits.push({ split: node, path, box });
    const [first, second] = divide(box, node.direction, node.share);
    visit(node.children[0], [...path, 0], first);
    visit(node.children[1], [...path, 1], second);
  };
  visit(layout, [], { left: 0, top: 0, width: 100, height: 100 });
  return arrangement;
}

/** The pane in one of the top corners, where the window's own buttons go. */
export function topCorner(layout: Layout, side: "left" | "right"): PaneId {
  if (isPane(layout)) return layout;
  return topCorner(layout.children[layout.direction === "row" && side === "right" ? 1 : 0], side);
}
