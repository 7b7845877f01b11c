import clsx from "clsx";
import { TaskGraph } from "@/components/graph/TaskGraph";
import { useSettings } from "@/features/settings/settings";
import { useStrings } from "@/i18n";
import type { Task } from "@/kernel";
import { useBench } from "./bench";
import { hasEnded, memberOf, partyOf, tasksOf } from "./parts";
import { PartyMark, TASK_LOOKS } from "./signs";
import { strings } from "./strings";

export function Graph() {
  const t = useStrings(strings);
  const { team, selected, select } = useBench();
  const nodeHeight = 3 * useSettings((settings) => settings.text_size) + 12;
  const nodes = tasksOf(team).map((task) => ({
    id: task.id,
    after: task.spec.needs.concat(task.resolves ?? []),
    resolves: task.resolves,
    title: task.spec.title,
    state: task.progress.state,
    met: task.progress.state === "done",
    className: hasEnded(task) || task.progress.state === "pending" ? "hover:border-ink/30" : "border-link/50",
    content: <Node task={task} />,
  }));
  return (
    <TaskGraph
      label={t.graph}
      empty={t.graphEmpty}
      nodes={nodes}
      nodeHeight={nodeHeight}
      selected={selected}
      onSelect={(id) => select(id === selected ? null : id)}
      className="shrink-0 grow not-first:border-t bg-panel"
    />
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
