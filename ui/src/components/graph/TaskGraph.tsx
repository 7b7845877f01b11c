import clsx from "clsx";
import { type KeyboardEvent, type ReactNode, useEffect, useMemo, useState } from "react";
import { useSize } from "@/lib/useSize";
import { layOut, type Vertex, walk } from "./layers";

const MARGIN = 16;

export interface GraphNode extends Vertex {
  title: string;
  state: string;
  /** What comes after it can go on, so its edges are solid. */
  met: boolean;
  /** The one among `after` whose conflict it resolves. */
  resolves?: number | null;
  className?: string;
  content: ReactNode;
}

interface TaskGraphProps {
  label: string;
  empty?: string;
  nodes: GraphNode[];
  nodeHeight: number;
  selected: number | null;
  onSelect(id: number): void;
  className?: string;
}

/** The edges are SVG. The tasks are buttons laid over it, so their text is cut and read as anywhere else. */
export function TaskGraph({ label, empty, nodes, nodeHeight, selected, onSelect, className }: TaskGraphProps) {
  const [frame, room] = useSize<HTMLDivElement>();
  const byId = new Map(nodes.map((node) => [node.id, node]));
  // As text, so that it is laid out again only when its shape changes, and not at each step.
  const shape = JSON.stringify(nodes.map(({ id, after }): Vertex => ({ id, after })));
  const drawing = useMemo(() => layOut(JSON.parse(shape), room - 2 * MARGIN, nodeHeight), [shape, room, nodeHeight]);
  const [visited, setVisited] = useState<number | null>(null);
  const tabStop = [visited, selected].find((id) => id !== null && byId.has(id)) ?? drawing.nodes[0]?.id;

  const place = drawing.nodes.find(({ id }) => id === selected);
  const top = place && place.y + drawing.node.height / 2;
  useEffect(() => {
    // Only the frame scrolls, where `scrollIntoView` would move all that is around it too.
    const view = frame.current;
    if (!view || top === undefined) return;
    const hidden = top < view.scrollTop || top + nodeHeight + MARGIN > view.scrollTop + view.clientHeight;
    if (hidden) view.scrollTop = top + MARGIN - view.clientHeight / 2;
  }, [frame, top, nodeHeight]);

  function onKeyDown(event: KeyboardEvent, from: number) {
    const to = walk(drawing, from, event.key);
    if (to === undefined) return;
    event.preventDefault();
    frame.current?.querySelector<HTMLElement>(`[data-task="${to}"]`)?.focus();
  }

  return (
    <div ref={frame} className={clsx("relative flex overflow-x-auto", className)}>
      {nodes.length === 0 && <p className="m-auto p-6 text-center text-caption text-faint">{empty}</p>}
      <fieldset aria-label={label} hidden={nodes.length === 0} className="m-auto" style={{ padding: MARGIN }}>
        <div className="relative" style={{ width: drawing.width, height: drawing.height }}>
          <svg aria-hidden="true" className="absolute inset-0 size-full overflow-visible" fill="none" strokeWidth={1.5}>
            {drawing.edges.map(({ from, to, path }) => {
              const usual = byId.get(to)?.resolves === from ? "stroke-warning" : "stroke-ink/30";
              return (
                <path
                  key={`${from} ${to}`}
                  d={path}
                  strokeDasharray={byId.get(from)?.met ? undefined : "3 4"}
                  className={from === selected || to === selected ? "stroke-ink/70" : usual}
                />
              );
            })}
          </svg>
          {drawing.nodes.map(({ id, x, y }) => {
            const node = byId.get(id);
            return (
              node && (
                <button
                  key={id}
                  type="button"
                  data-task={id}
                  data-state={node.state}
                  aria-pressed={id === selected}
                  tabIndex={id === tabStop ? 0 : -1}
                  title={node.title}
                  style={{ left: x, top: y, ...drawing.node }}
                  className={clsx(
                    "absolute flex flex-col justify-center gap-0.5 rounded-lg border bg-card px-2.5 text-left aria-pressed:border-ink/70",
                    node.className,
                  )}
                  onFocus={() => setVisited(id)}
                  onKeyDown={(event) => onKeyDown(event, id)}
                  onClick={() => onSelect(id)}
                >
                  {node.content}
                </button>
              )
            );
          })}
        </div>
      </fieldset>
    </div>
  );
}
