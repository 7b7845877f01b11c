import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Button } from "@/components/Button";
import { Dialog } from "@/components/Dialog";
import { FormRow, TextBox, TextLine } from "@/components/Form";
import { ErrorNote } from "@/components/Status";
import { useHarnessChoices } from "@/features/composer/Pickers";
import { DEFAULT_TIMEOUT } from "@/features/gates/queries";
import type { Owner } from "@/features/panel/owner";
import { openTasks } from "@/features/panel/store";
import { Select } from "@/features/settings/sections/controls";
import { useStrings } from "@/i18n";
import type { Check, LongTask } from "@/kernel";
import { showDialog } from "@/lib/dialogs";
import { act, change, isOpen, useLedger } from "./queries";
import { strings } from "./strings";

const REVIEW_SECONDS = 900;

export async function newTask(owner: Owner) {
  const task = await showDialog<number | null>((close) => <TaskDialog owner={owner} close={close} />);
  if (task !== null) openTasks(owner.key, task);
}

export const editTask = (owner: Owner, old: LongTask) =>
  showDialog<number | null>((close) => <TaskDialog owner={owner} old={old} close={close} />);

export const addCriteria = (owner: Owner, task: number) =>
  showDialog<number | null>((close) => <CriteriaDialog owner={owner} task={task} close={close} />);

interface DialogProps {
  owner: Owner;
  close(task: number | null): void;
}

function TaskDialog({ owner, old, close }: DialogProps & { old?: LongTask }) {
  const t = useStrings(strings);
  const [goal, setGoal] = useState(old?.task.spec.prompt ?? "");
  const [title, setTitle] = useState(old?.task.spec.title ?? "");
  const [needs, setNeeds] = useState(old?.task.spec.needs ?? []);
  const { criteria, fields } = useCriteriaFields();
  const others = (useLedger(owner, null).data?.tasks ?? []).filter(
    (long) => long.task.id !== old?.task.id && (isOpen(long) || old?.task.spec.needs.includes(long.task.id)),
  );
  const save = () =>
    old
      ? act(owner.cwd, old.task.id, { type: "edit", title, goal, needs })
      : change(owner.cwd, { type: "open", draft: { title, goal, next_step: "", criteria, needs } });

  return (
    <Form
      title={old ? t.edit : t.newTask}
      description={old ? t.editHelp : t.criteriaHelp}
      confirm={old ? t.save : t.open}
      save={goal.trim() ? save : null}
      close={close}
    >
      <TextBox label={t.goal} rows={4} value={goal} onChange={setGoal} />
      <TextLine label={t.title} value={title} onChange={setTitle} />
      {!old && fields}
      {others.length > 0 && (
        <fieldset className="flex min-w-0 flex-wrap gap-1.5">
          <legend className="mb-1.5 text-caption">{t.needs}</legend>
          {others.map(({ task: { id, spec } }) => (
            <label
              key={id}
              className="flex min-h-7 max-w-64 items-center gap-1.5 rounded-lg border bg-card px-2 text-small has-checked:border-ink/40"
            >
              <input
                type="checkbox"
                className="accent-primary"
                checked={needs.includes(id)}
                onChange={({ target }) => setNeeds(target.checked ? [...needs, id] : needs.filter((one) => one !== id))}
              />
              <span className="truncate">{`#${id} ${spec.title}`}</span>
            </label>
          ))}
        </fieldset>
      )}
    </Form>
  );
}

function CriteriaDialog({ owner, task, close }: DialogProps & { task: number }) {
  const t = useStrings(strings);
  const { criteria, fields } = useCriteriaFields();
  const save = () => act(owner.cwd, task, { type: "criteria", add: criteria, remove: [] });
  return (
    <Form
      title={t.addCriteria}
      description={t.criteriaHelp}
      confirm={t.add}
      save={criteria.length > 0 ? save : null}
      close={close}
    >
      {fields}
    </Form>
  );
}

const linesOf = (text: string) => text.split("\n").flatMap((line) => line.trim() || []);

function useCriteriaFields() {
  const t = useStrings(strings);
  const [commands, setCommands] = useState("");
  const [statements, setStatements] = useState("");
  const [harness, setHarness] = useState<string | null>(null);
  const reviewers = [{ value: null, label: t.noReview }, ...useHarnessChoices()];
  const review: Check = { type: "review", review: { harness, model: null, timeout: REVIEW_SECONDS, risk: null } };
  const criteria = [
    ...linesOf(commands).map((command): Check => ({ type: "command", command, timeout: DEFAULT_TIMEOUT })),
    ...(harness ? [review] : []),
    ...linesOf(statements).map((statement): Check => ({ type: "attest", statement })),
  ];
  const fields = (
    <>
      <TextBox
        label={t.commands}
        rows={2}
        placeholder="npm test"
        style={{ fontFamily: "var(--font-mono)" }}
        value={commands}
        onChange={setCommands}
      />
      <TextBox label={t.statements} rows={2} value={statements} onChange={setStatements} />
      <div className="flex">
        <FormRow label={t.reviewer}>
          <Select<string | null> label={t.reviewer} choices={reviewers} value={harness} onChange={setHarness} />
        </FormRow>
      </div>
    </>
  );
  return { criteria, fields };
}

interface FormProps extends Pick<DialogProps, "close"> {
  title: string;
  description: string;
  confirm: string;
  /** With none, the form is not yet complete. */
  save: (() => Promise<number | null>) | null;
  children: ReactNode;
}

/** It stays open with the reason if it is refused. */
function Form({ confirm, save, close, children, ...frame }: FormProps) {
  const t = useStrings(strings);
  const { mutate, error, isPending } = useMutation({
    mutationFn: async () => (await save?.()) ?? null,
    onSuccess: (task) => close(task),
  });
  const footer = (
    <>
      <Button onClick={() => close(null)}>{t.cancel}</Button>
      <Button variant="primary" disabled={!save || isPending} onClick={() => mutate()}>
        {confirm}
      </Button>
    </>
  );
  return (
    <Dialog working {...frame} footer={footer} onClose={() => close(null)}>
      {children}
      {error && <ErrorNote error={error} />}
    </Dialog>
  );
}
