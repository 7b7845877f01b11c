import { expect, test } from "vitest";
import { layOut, walk } from "./layers";

const graph = (...needs: number[][]) => needs.map((after, index) => ({ id: index + 1, after }));
const DIAMOND = graph([], [1], [1], [2, 3]);

test("a diamond runs to the right where it fits, and downward in a narrow pane", () => {
  for (const [room, downward] of [
    [800, false],
    [320, true],
  ] as const) {
    const drawing = layOut(DIAMOND, room, 48);
    expect(drawing.downward).toBe(downward);
    expect(drawing.width).toBeLessThanOrEqual(room);
    expect(drawing.nodes.map(({ layer }) => layer)).toEqual([0, 1, 1, 2]);
    expect(drawing.edges).toHaveLength(4);
  }
});

test("tasks are ordered so that edges do not cross, and a task may need a later one", () => {
  expect(layOut(graph([], [], [2], [1]), 800, 48).nodes.map(({ id }) => id)).toEqual([1, 2, 4, 3]);
  expect(layOut(graph([2], []), 800, 48).nodes.map(({ id }) => id)).toEqual([2, 1]);
});

test("an edge that skips a layer passes beside its tasks", () => {
  const { nodes, edges, node } = layOut(graph([], [1], [1, 2]), 800, 48);
  const top = nodes[1]?.y ?? 0;
  const level = Number(edges.find(({ from, to }) => from === 1 && to === 3)?.path.match(/L\d+ (\d+)/)?.[1]);
  expect(level < top || level > top + node.height).toBe(true);
});

test("a cycle, or a need that is not there, still gives every task a place", () => {
  expect(layOut(graph([2], [1], [3, 9]), 800, 48).nodes).toHaveLength(3);
  expect(layOut([], 800, 48).nodes).toEqual([]);
});

test("arrows follow the edges in the direction in which they are drawn", () => {
  const tour = (room: number, ...keys: string[]) =>
    keys.reduce((at, key) => walk(layOut(DIAMOND, room, 48), at, key) ?? 0, 1);
  expect(tour(800, "ArrowRight", "ArrowDown")).toBe(3);
  expect(tour(800, "ArrowRight", "ArrowRight", "ArrowRight")).toBe(4);
  expect(tour(320, "ArrowDown", "ArrowRight")).toBe(3);
  expect(tour(320, "End", "ArrowUp", "ArrowUp")).toBe(1);
  expect(tour(800, "Tab")).toBe(0);
});
