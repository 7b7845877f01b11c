import clsx from "clsx";
import { type KeyboardEvent, useMemo, useState } from "react";
import { useSettings } from "@/features/settings/settings";
import { useStrings } from "@/i18n";
import type { Task } from "@/kernel";
import { useBench, useSize } from "./bench";
import { layOut, type Vertex, walk } from "./layers";
import { hasEnded, memberOf, partyOf, tasksOf } from "./parts";
import { PartyMark, TASK_LOOKS } from "./signs";
import { strings } from "./strings";

const MARGIN = 16;

/** The edges are SVG. The tasks are buttons laid over it, so their text is cut and read as anywhere else. */
export function Graph() {
  const t = useStrings(strings);
  const { team, selected, select } = useBench();
  const [frame, room] = useSize<HTMLDivElement>();
  const nodeHeight = 3 * useSettings((settings) => settings.text_size) + 12;
  const tasks = new Map(tasksOf(team).map((task) => [task.id, task]));
  // As text, so that it is laid out again only when its shape changes, and not at each step.
  const shape = JSON.stringify(
    [...tasks.values()].map(({ id, spec, resolves }): Vertex => ({ id, after: spec.needs.concat(resolves ?? []) })),
  );
  const drawing = useMemo(() => layOut(JSON.parse(shape), room - 2 * MARGIN, nodeHeight), [shape, room, nodeHeight]);
  const [visited, setVisited] = useState<number | null>(null);
  const tabStop = [visited, selected].find((id) => id !== null && tasks.has(id)) ?? drawing.nodes[0]?.id;

  function onKeyDown(event: KeyboardEvent, from: number) {
    const to = walk(drawing, from, event.key);
    if (to === undefined) return;
    event.preventDefault();
    frame.current?.querySelector<HTMLElement>(`[data-task="${to}"]`)?.focus();
  }

  return (
    <div ref={frame} className="relative flex shrink-0 grow overflow-x-auto not-first:border-t bg-panel">
      {tasks.size === 0 && <p className="m-auto p-6 text-center text-caption text-faint">{t.graphEmpty}</p>}
      <fieldset aria-label={t.graph} hidden={tasks.size === 0} className="m-auto" style={{ padding: MARGIN }}>
        <div className="relative" style={{ width: drawing.width, height: drawing.height }}>
          <svg aria-hidden="true" className="absolute inset-0 size-full overflow-visible" fill="none" strokeWidth={1.5}>
            {drawing.edges.map(({ from, to, path }) => {
              const met = tasks.get(from)?.progress.state === "done";
              const usual = tasks.get(to)?.resolves === from ? "stroke-warning" : "stroke-ink/30";
              return (
                <path
                  key={`${from} ${to}`}
                  d={path}
                  strokeDasharray={met ? undefined : "3 4"}
                  className={from === selected || to === selected ? "stroke-ink/70" : usual}
                />
              );
            })}
          </svg>
          {drawing.nodes.map(({ id, x, y }) => {
            const task = tasks.get(id);
            return (
              task && (
                <button
                  key={id}
                  type="button"
                  data-task={id}
                  data-state={task.progress.state}
                  aria-pressed={id === selected}
                  tabIndex={id === tabStop ? 0 : -1}
                  title={task.spec.title}
                  style={{ left: x, top: y, ...drawing.node }}
                  className={clsx(
                    "absolute flex flex-col justify-center gap-0.5 rounded-lg border bg-card px-2.5 text-left aria-pressed:border-ink/70",
                    hasEnded(task) || task.progress.state === "pending" ? "hover:border-ink/30" : "border-link/50",
                  )}
                  onFocus={() => setVisited(id)}
                  onKeyDown={(event) => onKeyDown(event, id)}
                  onClick={() => select(id === selected ? null : id)}
                >
                  <Node task={task} />
                </button>
              )
            );
          })}
        </div>
      </fieldset>
    </div>
  );
}

function Node({ task: { id, spec, progress } }: { task: Task }) {
  const t = useStrings(strings);
  const { team } = useBench();
  const { icon: Icon, text } = TASK_LOOKS[progress.state];
  const owner = memberOf(team, progress.owner);
  const unmet = spec.needs.filter((need) =>
    team.tasks.some((task) => task.id === need && task.progress.state !== "done"),
  );
  function status() {
    if (progress.state === "pending" && unmet.length > 0) return t.after(unmet.map((need) => `#${need}`).join(", "));
    return progress.state === "working" && progress.round > 0 ? t.round(progress.round) : t.taskStates[progress.state];
  }
  return (
    <>
      <span className="flex w-full items-baseline gap-1.5 text-caption">
        <span className="text-faint text-small tabular-nums">{`#${id}`} </span>
        <span className={clsx("truncate font-medium", progress.state === "cancelled" && "text-faint line-through")}>
          {spec.title}
        </span>
      </span>
      <span className={clsx("flex w-full items-center gap-1 text-small", text)}>
        <Icon className="size-3.5" />
        <span className="mr-auto truncate">{status()}</span>
        {owner && <PartyMark team={team} party={partyOf(owner.id)} />}
        <span className="sr-only">{owner?.spec.name ?? t.unassigned}</span>
      </span>
    </>
  );
}
