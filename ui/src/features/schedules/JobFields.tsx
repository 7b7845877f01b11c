import { type ReactNode, useId } from "react";
import { Field } from "@/components/Field";
import { Labelled } from "@/components/Form";
import { ErrorNote } from "@/components/Status";
import { useHarnesses } from "@/features/harnesses/queries";
import { Select, Switch } from "@/features/settings/sections/controls";
import { InputFields } from "@/features/workflows/InputFields";
import { useWorkflows } from "@/features/workflows/queries";
import { useStrings } from "@/i18n";
import type { ScheduleJob } from "@/kernel";
import { strings } from "./strings";

export type PromptJob = Extract<ScheduleJob, { type: "prompt" }>;
export type WorkflowJob = Extract<ScheduleJob, { type: "workflow" }>;

/** Its control must have a name of its own. */
export const Line = ({ label, children }: { label: string; children: ReactNode }) => (
  <div className="flex min-h-7 shrink-0 items-center justify-between gap-4">
    <span className="text-caption">{label}</span>
    {children}
  </div>
);

export function PromptFields({ job, onChange }: { job: PromptJob; onChange(job: PromptJob): void }) {
  const t = useStrings(strings).form;
  const id = useId();
  const harnesses = useHarnesses().data?.filter(({ id, installed }) => installed || id === job.harness) ?? [];
  return (
    <>
      <Labelled label={t.prompt} field={id}>
        <textarea
          id={id}
          rows={4}
          className="resize-y rounded-lg border bg-card px-3 py-2 text-caption -outline-offset-1"
          value={job.text}
          onChange={(event) => onChange({ ...job, text: event.target.value })}
        />
      </Labelled>
      <Line label={t.harness}>
        <Select
          label={t.harness}
          choices={harnesses.map(({ id, name }) => ({ value: id, label: name }))}
          value={job.harness || t.noHarness}
          onChange={(harness) => onChange({ ...job, harness, model: null })}
        />
      </Line>
      <Line label={t.model}>
        <Field
          aria-label={t.model}
          className="w-48 text-caption"
          placeholder={t.modelExample}
          value={job.model ?? ""}
          onChange={(model) => onChange({ ...job, model })}
        />
      </Line>
      <Line label={t.worktree}>
        <Switch label={t.worktree} on={job.worktree} onChange={(worktree) => onChange({ ...job, worktree })} />
      </Line>
    </>
  );
}

interface WorkflowFieldsProps {
  job: WorkflowJob;
  cwd: string | null;
  onChange(job: WorkflowJob): void;
}

export function WorkflowFields({ job, cwd, onChange }: WorkflowFieldsProps) {
  const t = useStrings(strings).form;
  const { data: workflows = [], error, refetch } = useWorkflows(cwd);
  const chosen = workflows.find(({ name, path }) => job.workflow === name || job.workflow === path);
  const values = Object.fromEntries(Object.entries(job.inputs).map(([name, value]) => [name, value ?? ""]));
  return (
    <>
      <Line label={t.workflow}>
        <Select
          label={t.workflow}
          choices={workflows.map(({ name, description }) => ({ value: name, label: name, description }))}
          value={job.workflow || t.choose}
          onChange={(workflow) => onChange({ type: "workflow", workflow, inputs: {} })}
        />
      </Line>
      {error && <ErrorNote error={error} onRetry={refetch} />}
      {chosen && (
        <InputFields inputs={chosen.inputs} values={values} onChange={(inputs) => onChange({ ...job, inputs })} />
      )}
    </>
  );
}
