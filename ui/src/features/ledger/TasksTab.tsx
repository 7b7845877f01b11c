import clsx from "clsx";
import { ArrowLeft, ChevronRight, Milestone, Plus } from "lucide-react";
import { useRef, useState } from "react";
import { Button } from "@/components/Button";
import { Badge, ErrorNote, Loading } from "@/components/Status";
import type { Owner } from "@/features/panel/owner";
import { openTasks } from "@/features/panel/store";
import { useTabFocus } from "@/features/panel/useTabFocus";
import { useStrings } from "@/i18n";
import type { LedgerView, LongTask } from "@/kernel";
import { newTask } from "./dialogs";
import { StateIcon } from "./parts";
import { isOpen, useLedger } from "./queries";
import { strings } from "./strings";
import { TaskView } from "./TaskView";

export function TasksTab({ owner, task, inView }: { owner: Owner; task: number | null; inView: boolean }) {
  const t = useStrings(strings);
  const { data: view, error, refetch } = useLedger(owner, task, inView);
  const bar = useRef<HTMLDivElement>(null);
  useTabFocus("tasks", () => bar.current?.querySelector("button")?.focus());

  return (
    <>
      <div ref={bar} className="flex h-9 shrink-0 items-center justify-between gap-2 px-2">
        {task === null ? (
          <>
            <h2 className="px-2 font-medium">{t.heading}</h2>
            <Button variant="ghost" onClick={() => newTask(owner)}>
              <Plus className="size-3.5" />
              {t.newTask}
            </Button>
          </>
        ) : (
          <Button variant="ghost" onClick={() => openTasks(owner.key)}>
            <ArrowLeft className="size-3.5" />
            {t.allTasks}
          </Button>
        )}
      </div>
      <div className="flex min-h-0 flex-1 flex-col overflow-y-auto">
        {error && <ErrorNote error={error} onRetry={refetch} className="p-4" />}
        {!error && !view && <Loading className="p-4" />}
        {!error && view?.detail && <TaskView key={task} owner={owner} view={view} detail={view.detail} />}
        {!error && view && !view.detail && <TaskList owner={owner} view={view} />}
      </div>
    </>
  );
}

function TaskList({ owner, view: { tasks, attached } }: { owner: Owner; view: LedgerView }) {
  const t = useStrings(strings);
  const [toggled, setToggled] = useState<boolean | null>(null);
  const open = tasks.filter(isOpen);
  const ended = tasks.filter((long) => !isOpen(long)).reverse();
  const showsEnded = toggled ?? open.length === 0;
  const rows = (some: LongTask[]) => (
    <ul className="flex flex-col gap-0.5">
      {some.map((long) => (
        <TaskRow key={long.task.id} owner={owner} long={long} isOwn={long.task.id === attached} />
      ))}
    </ul>
  );

  if (tasks.length === 0) {
    return (
      <div className="m-auto flex max-w-80 flex-col items-center gap-1.5 px-4 pb-10 text-center">
        <Milestone className="mb-1 size-6 text-faint" />
        <p className="font-medium">{t.empty}</p>
        <p className="text-caption text-soft">{t.about}</p>
      </div>
    );
  }
  return (
    <div className="flex flex-col gap-1 px-2 pt-1 pb-4">
      {open.length > 0 && rows(open)}
      {ended.length > 0 && (
        <Button
          variant="ghost"
          aria-expanded={showsEnded}
          className="self-start"
          onClick={() => setToggled(!showsEnded)}
        >
          <ChevronRight className={clsx("size-3.5", showsEnded && "rotate-90")} />
          {t.ended(ended.length)}
        </Button>
      )}
      {showsEnded && ended.length > 0 && rows(ended)}
    </div>
  );
}

function TaskRow({ owner, long, isOwn }: { owner: Owner; long: LongTask; isOwn: boolean }) {
  const t = useStrings(strings);
  const { id, spec } = long.task;
  return (
    <li>
      <button
        type="button"
        data-testid="long-task"
        className="flex w-full gap-2 rounded-lg p-2 text-left hover:bg-hover"
        onClick={() => openTasks(owner.key, id)}
      >
        <StateIcon long={long} />
        <span className="min-w-0 flex-1">
          <span className="flex items-center gap-2">
            <span className="truncate">{spec.title}</span>
            {isOwn && <Badge>{t.thisSession}</Badge>}
            <span className="ml-auto text-faint text-small tabular-nums">{`#${id}`}</span>
          </span>
          {isOpen(long) && long.next_step && (
            <span className="block truncate text-caption text-soft">{long.next_step}</span>
          )}
        </span>
      </button>
    </li>
  );
}
