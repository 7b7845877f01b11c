import { Ban, Ellipsis, Link, Pencil, RotateCcw, Trash2, Unlink } from "lucide-react";
import { useState } from "react";
import { Button, IconButton } from "@/components/Button";
import { askFirst } from "@/components/confirm";
import { Field } from "@/components/Field";
import { Menu, MenuItem } from "@/components/Menu";
import { Badge } from "@/components/Status";
import { toastError } from "@/components/Toasts";
import { useHarnessName } from "@/features/harnesses/queries";
import type { Owner } from "@/features/panel/owner";
import { openTasks } from "@/features/panel/store";
import { openSession } from "@/features/panes/store";
import { useLocale, useStrings } from "@/i18n";
import { formatMoment } from "@/i18n/format";
import { type AttachedSession, commands, type LedgerView, type TaskCheckpoint, type TaskDetail } from "@/kernel";
import { Criteria } from "./Criteria";
import { continueTask } from "./continuing";
import { editTask } from "./dialogs";
import { Section, StateIcon } from "./parts";
import { act, change, isOpen, numbers, stateOf } from "./queries";
import { strings } from "./strings";

const CHECKPOINTS_AT_FIRST = 8;

interface TaskProps {
  owner: Owner;
  detail: TaskDetail;
}

export function TaskView({ owner, view, detail }: TaskProps & { view: LedgerView }) {
  const t = useStrings(strings);
  const { long, waits_for, sessions } = detail;
  const { id, spec } = long.task;
  // A title that was left out is the goal's first line.
  const goal = `${spec.prompt}\n`.startsWith(`${spec.title}\n`)
    ? spec.prompt.slice(spec.title.length).trim()
    : spec.prompt;
  return (
    <div className="flex w-full max-w-180 flex-col gap-5 self-center px-4 pt-1 pb-6">
      <div className="flex flex-col gap-2">
        <div className="flex gap-2 text-heading">
          <StateIcon long={long} />
          <h2 className="min-w-0 select-text font-medium wrap-anywhere">{spec.title}</h2>
        </div>
        <p className="flex flex-wrap items-center gap-x-2 text-caption text-soft">
          <span data-testid="task-state">{`#${id} · ${t.states[stateOf(long)]}`}</span>
          {isOpen(long) && waits_for.length > 0 && <Badge tone="warning">{t.waitsFor(numbers(waits_for))}</Badge>}
          {view.attached === id && <Badge>{t.thisSession}</Badge>}
        </p>
        {goal && <p className="select-text whitespace-pre-wrap wrap-anywhere">{goal}</p>}
        <Toolbar owner={owner} view={view} detail={detail} />
      </div>
      {isOpen(long) && <NextStep owner={owner} detail={detail} />}
      <Criteria owner={owner} detail={detail} />
      <Checkpoints owner={owner} detail={detail} />
      {sessions.length > 0 && (
        <Section title={t.sessions}>
          <ul className="-mx-2">
            {sessions.map((session) => (
              <SessionRow key={session.id} {...session} />
            ))}
          </ul>
        </Section>
      )}
    </div>
  );
}

function Toolbar({ owner, view, detail: { long, waits_for } }: TaskProps & { view: LedgerView }) {
  const t = useStrings(strings);
  const [starting, setStarting] = useState(false);
  const { cwd, session } = owner;
  const { id } = long.task;
  const canStart = waits_for.length === 0;
  const attach = (task: number | null) => session && change(cwd, { type: "attach", session, task }).catch(toastError);

  function start() {
    setStarting(true);
    continueTask(cwd, long)
      .catch(toastError)
      .finally(() => setStarting(false));
  }
  async function cancel() {
    const followers = view.tasks.filter((other) => isOpen(other) && other.task.spec.needs.includes(id));
    const named = numbers(followers.map(({ task }) => task.id));
    if (named && !(await askFirst(t.cancelTask, t.cancelledWith(named), t.cancelTask))) return;
    await act(cwd, id, { type: "cancel" });
  }
  async function remove() {
    if (!(await askFirst(t.removeTitle(id), t.removeHelp, t.remove))) return;
    openTasks(owner.key);
    await commands.ledgerChange(cwd, { type: "act", task: id, action: { type: "remove" } });
  }

  if (!isOpen(long)) {
    return (
      <div className="mt-1 flex gap-2">
        {stateOf(long) === "cancelled" && (
          <Button onClick={() => act(cwd, id, { type: "reopen" }).catch(toastError)}>
            <RotateCcw className="size-3.5" />
            {t.reopen}
          </Button>
        )}
        <Button onClick={() => remove().catch(toastError)}>
          <Trash2 className="size-3.5" />
          {t.remove}
        </Button>
      </div>
    );
  }
  return (
    <div className="mt-1 flex items-center gap-2">
      <Button disabled={!canStart || starting} onClick={start}>
        {t.continue}
      </Button>
      <Menu trigger={<IconButton icon={Ellipsis} label={t.more} />}>
        {session && view.attached === id && (
          <MenuItem icon={Unlink} onClick={() => attach(null)}>
            {t.detach}
          </MenuItem>
        )}
        {session && view.attached !== id && canStart && (
          <MenuItem icon={Link} onClick={() => attach(id)}>
            {t.attach}
          </MenuItem>
        )}
        <MenuItem icon={Pencil} onClick={() => editTask(owner, long)}>
          {t.edit}
        </MenuItem>
        <MenuItem icon={Ban} onClick={() => cancel().catch(toastError)}>
          {t.cancelTask}
        </MenuItem>
      </Menu>
    </div>
  );
}

function NextStep({ owner, detail: { long } }: TaskProps) {
  const t = useStrings(strings);
  /** What is being typed, which a harness's change does not replace. */
  const [typed, setTyped] = useState<string | null>(null);
  function save() {
    if (typed === null) return;
    act(owner.cwd, long.task.id, { type: "progress", checkpoint: null, next_step: typed }).then(
      () => setTyped((now) => (now === typed ? null : now)),
      toastError,
    );
  }
  return (
    <Section title={t.nextStep}>
      <Field
        aria-label={t.nextStep}
        placeholder={t.noStep}
        title={long.next_step}
        className="truncate"
        value={typed ?? long.next_step}
        onChange={setTyped}
        onEnter={save}
        onBlur={save}
      />
    </Section>
  );
}

function Checkpoints({ owner, detail: { long, checkpoints } }: TaskProps) {
  const t = useStrings(strings);
  const [typed, setTyped] = useState("");
  const [showsAll, setShowsAll] = useState(false);
  const hidden = showsAll ? 0 : Math.max(0, checkpoints.length - CHECKPOINTS_AT_FIRST);
  function add() {
    if (!typed.trim()) return;
    setTyped("");
    act(owner.cwd, long.task.id, { type: "progress", checkpoint: typed, next_step: null }).catch((error) => {
      setTyped((now) => now || typed);
      toastError(error);
    });
  }
  if (!isOpen(long) && checkpoints.length === 0) return null;
  return (
    <Section title={t.checkpoints}>
      {isOpen(long) && (
        <div className="flex items-center gap-2">
          <Field
            aria-label={t.addCheckpoint}
            placeholder={t.addCheckpoint}
            className="flex-1"
            value={typed}
            onChange={setTyped}
            onEnter={add}
          />
          {typed.trim() && <Button onClick={add}>{t.add}</Button>}
        </div>
      )}
      <ol className="mt-1 flex flex-col gap-3 border-l pl-3 empty:hidden">
        {checkpoints
          .map((checkpoint, index) => <Checkpoint key={index} {...checkpoint} />)
          .slice(hidden)
          .reverse()}
      </ol>
      {hidden > 0 && (
        <Button variant="ghost" className="self-start" onClick={() => setShowsAll(true)}>
          {t.earlier(hidden)}
        </Button>
      )}
    </Section>
  );
}

function Checkpoint({ text, by, at }: TaskCheckpoint) {
  const t = useStrings(strings);
  const harness = useHarnessName(by ?? "");
  const when = formatMoment(at, Date.now(), useLocale());
  return (
    <li>
      <p className="select-text whitespace-pre-wrap text-caption wrap-anywhere">{text}</p>
      <p className="text-faint text-small">{`${by ? harness : t.you} · ${when}`}</p>
    </li>
  );
}

function SessionRow({ id, title, cwd, harness }: AttachedSession) {
  const t = useStrings(strings);
  return (
    <li>
      <button
        type="button"
        className="flex h-8 w-full items-center justify-between gap-3 rounded-lg px-2 text-caption hover:bg-hover"
        onClick={() => openSession(id, cwd)}
      >
        <span className="truncate">{title || t.untitled}</span>
        <span className="shrink-0 text-faint text-small">{useHarnessName(harness)}</span>
      </button>
    </li>
  );
}
