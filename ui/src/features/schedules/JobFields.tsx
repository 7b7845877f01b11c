import { Field } from "@/components/Field";
import { FormRow, TextBox } from "@/components/Form";
import { ErrorNote } from "@/components/Status";
import { Monogram } from "@/features/harnesses/Monogram";
import { useHarnesses } from "@/features/harnesses/queries";
import { Select, Switch } from "@/features/settings/sections/controls";
import { InputFields } from "@/features/workflows/InputFields";
import { useWorkflows } from "@/features/workflows/queries";
import { useStrings } from "@/i18n";
import type { ScheduleJob } from "@/kernel";
import { strings } from "./strings";

export type PromptJob = Extract<ScheduleJob, { type: "prompt" }>;
export type WorkflowJob = Extract<ScheduleJob, { type: "workflow" }>;

export function PromptFields({ job, onChange }: { job: PromptJob; onChange(job: PromptJob): void }) {
  const t = useStrings(strings).form;
  const harnesses = useHarnesses().data?.filter(({ id, installed }) => installed || id === job.harness) ?? [];
  return (
    <>
      <TextBox label={t.prompt} rows={4} value={job.text} onChange={(text) => onChange({ ...job, text })} />
      <FormRow label={t.harness}>
        <Select
          label={t.harness}
          choices={harnesses.map(({ id, name }) => ({ value: id, label: name, icon: <Monogram name={name} /> }))}
          value={job.harness || t.noHarness}
          onChange={(harness) => onChange({ ...job, harness, model: null })}
        />
      </FormRow>
      <FormRow label={t.model}>
        <Field
          aria-label={t.model}
          className="w-48 text-caption"
          placeholder={t.modelExample}
          value={job.model ?? ""}
          onChange={(model) => onChange({ ...job, model })}
        />
      </FormRow>
      <FormRow label={t.worktree}>
        <Switch label={t.worktree} on={job.worktree} onChange={(worktree) => onChange({ ...job, worktree })} />
      </FormRow>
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
      <FormRow label={t.workflow}>
        <Select
          label={t.workflow}
          choices={workflows.map(({ name, description }) => ({ value: name, label: name, description }))}
          value={job.workflow || t.choose}
          onChange={(workflow) => onChange({ type: "workflow", workflow, inputs: {} })}
        />
      </FormRow>
      {error && <ErrorNote error={error} onRetry={refetch} />}
      {chosen && (
        <InputFields inputs={chosen.inputs} values={values} onChange={(inputs) => onChange({ ...job, inputs })} />
      )}
    </>
  );
}
