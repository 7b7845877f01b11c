// Lays a task graph out in layers. Every function here is pure.

import { clamp } from "@/lib/values";

export interface Vertex {
  id: number;
  after: number[];
}

interface Point {
  x: number;
  y: number;
}

export interface Placed extends Point {
  id: number;
  layer: number;
}

export interface Drawing {
  /** Layers run downward, not to the right. */
  downward: boolean;
  width: number;
  height: number;
  node: { width: number; height: number };
  /** By layer, then by place in it. */
  nodes: Placed[];
  edges: { from: number; to: number; path: string }[];
}

/** A task, or the gap through which its edges cross a later layer. */
interface Slot {
  id: number;
  passing: boolean;
  /** Its middle, measured across the layer from the drawing's middle. */
  at: number;
}

const NODE_WIDTH = { least: 136, most: 220 };
const PASSAGE = 4;
const GAP = 16;
const LAYER_GAP = { rightward: 52, downward: 28 };

function depthsOf(vertices: Vertex[]): Map<number, number> {
  const byId = new Map(vertices.map((vertex) => [vertex.id, vertex]));
  const depths = new Map<number, number>();
  function depthOf(id: number): number {
    const known = depths.get(id);
    if (known !== undefined) return known;
    // The kernel refuses a cycle, but an export can hold anything.
    depths.set(id, 0);
    const depth = Math.max(-1, ...(byId.get(id)?.after ?? []).filter((need) => byId.has(need)).map(depthOf)) + 1;
    depths.set(id, depth);
    return depth;
  }
  for (const { id } of vertices) depthOf(id);
  return depths;
}

/** Fits a width if it can. Where neither direction does, the narrower is taken, and it scrolls. */
export function layOut(vertices: Vertex[], room: number, nodeHeight: number): Drawing {
  const depths = depthsOf(vertices);
  const depth = (id: number) => depths.get(id) ?? 0;
  const links = vertices.flatMap(({ id, after }) =>
    [...new Set(after)].filter((from) => depths.has(from) && depth(from) < depth(id)).map((from) => ({ from, to: id })),
  );
  const layers: Slot[][] = Array.from({ length: Math.max(-1, ...depths.values()) + 1 }, () => []);
  for (const { id } of vertices) {
    layers[depth(id)]?.push({ id, passing: false, at: 0 });
    const farthest = Math.max(0, ...links.filter(({ from }) => from === id).map(({ to }) => depth(to)));
    for (let layer = depth(id) + 1; layer < farthest; layer++) layers[layer]?.push({ id, passing: true, at: 0 });
  }

  const widthFor = (count: number, gap: number) => (room - (count - 1) * gap) / count;
  const abreast = Math.max(1, ...layers.map((layer) => layer.length));
  const [rightward, down] = [widthFor(layers.length, LAYER_GAP.rightward), widthFor(abreast, GAP)];
  const downward = rightward < NODE_WIDTH.least && down > rightward;
  const width = Math.floor(clamp(downward ? down : rightward, NODE_WIDTH.least, NODE_WIDTH.most));
  const [long, broad] = downward ? [nodeHeight, width] : [width, nodeHeight];
  const stride = long + (downward ? LAYER_GAP.downward : LAYER_GAP.rightward);

  const acrossAt = (layer: number, id: number) => layers[layer]?.find((slot) => slot.id === id)?.at ?? 0;
  let breadth = 0;
  layers.forEach((slots, layer) => {
    // Each goes level with what leads to it, which keeps most edges from crossing.
    for (const slot of slots) {
      const sources = slot.passing ? [slot.id] : links.filter(({ to }) => to === slot.id).map(({ from }) => from);
      slot.at = sources.reduce((sum, id) => sum + acrossAt(layer - 1, id), 0) / (sources.length || 1);
    }
    slots.sort((one, other) => one.at - other.at || one.id - other.id);
    const sizeOf = (slot: Slot) => (slot.passing ? PASSAGE : broad);
    const whole = slots.reduce((sum, slot) => sum + sizeOf(slot) + GAP, -GAP);
    breadth = Math.max(breadth, whole);
    let start = -whole / 2;
    for (const slot of slots) {
      slot.at = start + sizeOf(slot) / 2;
      start += sizeOf(slot) + GAP;
    }
  });

  function point(along: number, across: number): Point {
    const side = Math.round(across + breadth / 2);
    return downward ? { x: side, y: along } : { x: along, y: side };
  }
  const words = (along: number, across: number) => Object.values(point(along, across)).join(" ");
  function pathOf(from: number, to: number): string {
    let at = acrossAt(depth(from), from);
    let path = `M${words(depth(from) * stride + long, at)}`;
    for (let layer = depth(from) + 1; layer <= depth(to); layer++) {
      const last = layer === depth(to);
      const next = acrossAt(layer, last ? to : from);
      const bend = layer * stride - (stride - long) / 2;
      path += `C${words(bend, at)} ${words(bend, next)} ${words(layer * stride, next)}`;
      if (!last) path += `L${words(layer * stride + long, next)}`;
      at = next;
    }
    return path;
  }

  const length = Math.max(0, (layers.length - 1) * stride + long);
  return {
    downward,
    width: downward ? breadth : length,
    height: downward ? length : breadth,
    node: { width, height: nodeHeight },
    nodes: layers.flatMap((slots, layer) =>
      slots.flatMap(({ id, passing, at }) => (passing ? [] : { id, layer, ...point(layer * stride, at - broad / 2) })),
    ),
    edges: links.map(({ from, to }) => ({ from, to, path: pathOf(from, to) })),
  };
}

const ARROWS: Record<string, Point> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

/** Where a key leads: along an edge if there is one that way, and otherwise to the nearest task. */
export function walk({ nodes, edges, downward }: Drawing, from: number, key: string): number | undefined {
  if (key === "Home" || key === "End") return nodes.at(key === "Home" ? 0 : -1)?.id;
  const here = nodes.find(({ id }) => id === from);
  const arrow = ARROWS[key];
  if (!here || !arrow) return undefined;
  const [along, side] = downward ? (["y", "x"] as const) : (["x", "y"] as const);
  const ahead = nodes.filter((node) =>
    arrow[along] === 0
      ? node.layer === here.layer && (node[side] - here[side]) * arrow[side] > 0
      : (node.layer - here.layer) * arrow[along] > 0,
  );
  const linked = ahead.filter(({ id }) =>
    edges.some((edge) => (edge.from === from && edge.to === id) || (edge.from === id && edge.to === from)),
  );
  const distance = (node: Placed) => Math.hypot(node.x - here.x, node.y - here.y);
  return (linked.length > 0 ? linked : ahead).toSorted((one, other) => distance(one) - distance(other))[0]?.id ?? from;
}
