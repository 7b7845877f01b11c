import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useId, useState } from "react";
import { Button } from "@/components/Button";
import { Dialog } from "@/components/Dialog";
import { Field } from "@/components/Field";
import { FormRow, Labelled, Options } from "@/components/Form";
import { ErrorNote, Spinner } from "@/components/Status";
import { strings as composerStrings } from "@/features/composer/strings";
import { useHarnesses } from "@/features/harnesses/queries";
import { ProjectPicker } from "@/features/projects/ProjectPicker";
import { useProjects } from "@/features/projects/queries";
import { withTrust } from "@/features/projects/trust";
import { useLocale, useStrings } from "@/i18n";
import { KernelText } from "@/i18n/kernel";
import { type Access, commands, type Schedule, type ScheduleJob, toReinsError } from "@/kernel";
import { PromptFields, type PromptJob, WorkflowFields, type WorkflowJob } from "./JobFields";
import { changeSchedule } from "./queries";
import { strings } from "./strings";
import { formatTime } from "./times";

const NO_PROMPT: PromptJob = { type: "prompt", text: "", harness: "", model: null, worktree: false };
const NO_WORKFLOW: WorkflowJob = { type: "workflow", workflow: "", inputs: {} };

const bringIntoView = (element: HTMLElement | null) => void element?.scrollIntoView({ block: "nearest" });

const USUAL_TIMES = [
  { name: "daily", text: "daily 09:00" },
  { name: "weekdays", text: "0 9 * * mon-fri" },
  { name: "weekly", text: "0 9 * * mon" },
  { name: "hourly", text: "every 1h" },
] as const;

/** With `old`, it changes that schedule. */
export function ScheduleDialog({ old, onClose }: { old?: Schedule; onClose(): void }) {
  const words = useStrings(strings);
  const t = words.form;
  const { access: accessLabel, levels } = useStrings(composerStrings);
  const id = useId();
  const was = old?.draft;
  const [name, setName] = useState(was?.name ?? "");
  const [when, setWhen] = useState(was?.when ?? "daily 09:00");
  const [chosenCwd, setCwd] = useState(was?.cwd);
  const [access, setAccess] = useState<Access>(was?.access ?? "ask");
  const [kind, setKind] = useState(was?.job.type ?? "prompt");
  const [typed, setPrompt] = useState(was?.job.type === "prompt" ? was.job : NO_PROMPT);
  const [workflow, setWorkflow] = useState(was?.job.type === "workflow" ? was.job : NO_WORKFLOW);
  const latestProject = useProjects().data?.[0]?.path;
  const firstHarness = useHarnesses().data?.find(({ installed }) => installed)?.id;

  // Fixed once it is known, since a run in the background makes its own project the latest.
  if (chosenCwd === undefined && latestProject) setCwd(latestProject);
  const cwd = chosenCwd ?? null;
  const prompt = { ...typed, harness: typed.harness || (firstHarness ?? "") };
  const job: ScheduleJob = kind === "prompt" ? { ...prompt, model: prompt.model?.trim() || null } : workflow;
  const { mutate, error, isPending } = useMutation({
    mutationFn: (cwd: string) =>
      withTrust(cwd, () =>
        changeSchedule({ action: "save", id: old?.id ?? null, draft: { name, when, cwd, access, job } }),
      ),
    onSuccess: (saved) => saved && onClose(),
  });
  const hasJob = job.type === "prompt" ? job.text.trim() !== "" && job.harness !== "" : job.workflow !== "";
  const isReady = cwd !== null && hasJob && !isPending;
  const submit = () => isReady && mutate(cwd);

  const footer = (
    <>
      <Button onClick={onClose}>{words.cancel}</Button>
      <Button variant="primary" disabled={!isReady} onClick={submit}>
        {isPending && <Spinner />}
        {old ? t.save : t.add}
      </Button>
    </>
  );
  const levelNames = Object.fromEntries(Object.entries(levels).map(([level, { name }]) => [level, name]));
  return (
    <Dialog working title={was ? words.edit(was.name) : words.add} footer={footer} onClose={onClose}>
      <div className="grid grid-cols-2 gap-3">
        <Labelled label={t.when} field={`${id}-when`}>
          <Field
            id={`${id}-when`}
            aria-describedby={`${id}-times`}
            className="font-mono text-caption"
            value={when}
            onChange={setWhen}
            onEnter={submit}
          />
        </Labelled>
        <Labelled label={t.name} field={`${id}-name`}>
          <Field
            id={`${id}-name`}
            className="text-caption"
            placeholder={t.nameExample}
            value={name}
            onChange={setName}
            onEnter={submit}
          />
        </Labelled>
      </div>
      <div className="flex flex-wrap gap-1.5">
        {USUAL_TIMES.map(({ name, text }) => (
          <Button key={name} onClick={() => setWhen(text)}>
            {t.usual[name]}
          </Button>
        ))}
      </div>
      <Preview id={`${id}-times`} when={when} />
      <Options<ScheduleJob["type"]> label={t.job} names={t.jobs} value={kind} onChange={setKind} />
      <FormRow label={t.project}>
        <ProjectPicker cwd={cwd} onChange={setCwd} />
      </FormRow>
      {kind === "prompt" ? (
        <PromptFields job={prompt} onChange={setPrompt} />
      ) : (
        <WorkflowFields job={workflow} cwd={cwd} onChange={setWorkflow} />
      )}
      <Options<Access> label={accessLabel} names={levelNames} value={access} onChange={setAccess}>
        <p className="text-small text-soft">
          {levels[access].help} {access !== "full" && t.waits}
        </p>
      </Options>
      {error && (
        <div ref={bringIntoView}>
          <ErrorNote error={error} />
        </div>
      )}
    </Dialog>
  );
}

function Preview({ id, when }: { id: string; when: string }) {
  const t = useStrings(strings).form;
  const locale = useLocale();
  const { data, error } = useQuery({
    queryKey: ["schedule-preview", when],
    queryFn: () => commands.schedulePreview(when),
    placeholderData: keepPreviousData,
    retry: false,
    gcTime: 0,
  });
  return (
    <div id={id} className="-mt-1 text-small">
      <p role="status" className="min-h-lh">
        {error ? (
          <>
            <span className="text-danger">{t.whenWrong}</span>{" "}
            <KernelText text={toReinsError(error).message} className="text-soft wrap-anywhere" />
          </>
        ) : (
          data && t.times(data.next.map((time) => formatTime(time, locale, data.zone)).join(" · "), data.zone)
        )}
      </p>
      <p className="text-soft">{t.whenHelp}</p>
    </div>
  );
}
