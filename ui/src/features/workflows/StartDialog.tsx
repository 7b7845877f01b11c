import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { Button } from "@/components/Button";
import { Dialog } from "@/components/Dialog";
import { ErrorNote, Loading } from "@/components/Status";
import { strings as composerStrings } from "@/features/composer/strings";
import { openSession } from "@/features/panes/store";
import { useProjects } from "@/features/projects/queries";
import { withTrust } from "@/features/projects/trust";
import { Select } from "@/features/settings/sections/controls";
import { useStrings } from "@/i18n";
import { type Access, commands, type SessionId, type WorkflowStart } from "@/kernel";
import { showDialog } from "@/lib/dialogs";
import { baseName } from "@/lib/paths";
import { queryClient } from "@/lib/queryClient";
import { areComplete, ChoiceRow, InputFields, valueIn } from "./InputFields";
import { Mistakes } from "./Mistakes";
import { listing, useWorkflows } from "./queries";
import { strings } from "./strings";

const LEVELS: Access[] = ["read-only", "ask", "edits", "full"];

type Started = { session: SessionId; cwd: string } | null;

/** Asks what a run needs, starts it and shows it. */
export async function askToStart(cwd: string | null, name?: string) {
  // So that the dialog opens whole, with the focus at its top.
  await queryClient.prefetchQuery(listing(cwd));
  const started = await showDialog<Started>((close) => <StartDialog folder={cwd} name={name} close={close} />);
  if (started) openSession(started.session, started.cwd);
}

function StartDialog({ folder, name, close }: { folder: string | null; name?: string; close(run: Started): void }) {
  const t = useStrings(strings);
  const { levels } = useStrings(composerStrings);
  const [cwd, setCwd] = useState(folder);
  const [wanted, setWanted] = useState(name);
  const [values, setValues] = useState<Record<string, string>>({});
  const [access, setAccess] = useState<Access>("ask");
  // Another project may have another file of the same name, and that is the one that would run.
  const list = useWorkflows(cwd);
  const workflow = list.data?.find((one) => one.name === wanted) ?? list.data?.[0];
  const start = useMutation({
    mutationFn: (request: WorkflowStart) =>
      withTrust(request.cwd, async () => close({ session: await commands.workflowStart(request), cwd: request.cwd })),
  });

  function submit() {
    if (!workflow || cwd === null) return;
    const inputs = Object.fromEntries(workflow.inputs.map((input) => [input.name, valueIn(values, input)]));
    start.mutate({ workflow: workflow.name, cwd, inputs, access, unattended: false });
  }

  const ready = cwd !== null && workflow?.mistakes.length === 0 && areComplete(values, workflow.inputs);
  const footer = (
    <>
      <Button onClick={() => close(null)}>{t.cancel}</Button>
      <Button variant="primary" disabled={!ready || start.isPending} onClick={submit}>
        {t.start}
      </Button>
    </>
  );
  return (
    <Dialog title={t.startTitle} footer={footer} onClose={() => close(null)}>
      {list.error && <ErrorNote error={list.error} onRetry={list.refetch} />}
      {list.isPending && <Loading />}
      {workflow && (
        <>
          <ChoiceRow label={t.workflow} help={workflow.description}>
            <Select
              label={t.workflow}
              choices={(list.data ?? []).map((one) => ({
                value: one.name,
                label: one.name,
                description: t.sources[one.source],
              }))}
              value={workflow.name}
              onChange={setWanted}
            />
          </ChoiceRow>
          <Mistakes workflow={workflow} />
          <div className="flex flex-col gap-3 border-t pt-3 empty:hidden">
            <InputFields inputs={workflow.inputs} values={values} onChange={setValues} />
          </div>
        </>
      )}
      <div className="flex flex-col gap-3 border-t pt-3">
        <ChoiceRow label={t.project} help={t.projectHelp}>
          <ProjectSelect cwd={cwd} onChange={setCwd} />
        </ChoiceRow>
        <ChoiceRow label={t.access} help={t.accessHelp}>
          <Select
            label={t.access}
            choices={LEVELS.map((value) => ({ value, label: levels[value].name, description: levels[value].help }))}
            value={access}
            onChange={setAccess}
          />
        </ChoiceRow>
      </div>
      {start.error && <ErrorNote error={start.error} />}
    </Dialog>
  );
}

/** It offers no new folder, whose dialog would wait behind this one. */
function ProjectSelect({ cwd, onChange }: { cwd: string | null; onChange(cwd: string): void }) {
  const t = useStrings(strings);
  const recent = useProjects().data?.map(({ path }) => path) ?? [];
  if (cwd === null) return <p className="w-48 text-caption text-soft">{t.noProject}</p>;
  const choices = [...new Set([...recent, cwd])].map((value) => ({
    value,
    label: baseName(value),
    description: value,
  }));
  return <Select label={t.project} choices={choices} value={cwd} onChange={onChange} />;
}
