import { useMutation } from "@tanstack/react-query";
import { useId, useState } from "react";
import { Button } from "@/components/Button";
import { Dialog } from "@/components/Dialog";
import { Field } from "@/components/Field";
import { TextBox } from "@/components/Form";
import { ErrorNote } from "@/components/Status";
import { toastError } from "@/components/Toasts";
import { useStrings } from "@/i18n";
import { commands, type WorktreeSettings } from "@/kernel";
import { showDialog } from "@/lib/dialogs";
import { baseName } from "@/lib/paths";
import { strings } from "./strings";

const MOST_SECONDS = 24 * 60 * 60;

export const editSetUp = (project: string) =>
  commands
    .worktreeSettings(project)
    .then(
      (saved) => showDialog((close) => <SetUpDialog project={project} saved={saved} onClose={close} />),
      toastError,
    );

function SetUpDialog({ project, saved, onClose }: { project: string; saved: WorktreeSettings; onClose(): void }) {
  const t = useStrings(strings);
  const [copy, setCopy] = useState(saved.copy.join("\n"));
  const [setup, setSetup] = useState(saved.setup);
  const [seconds, setSeconds] = useState(String(saved.timeout));
  const timeoutId = useId();
  // The kernel says what is wrong with one that is out of range.
  const timeout = Math.min(Math.max(Math.round(Number(seconds)) || 0, 0), MOST_SECONDS + 1);
  const save = useMutation({
    mutationFn: () => commands.worktreeSettingsSave(project, { setup, copy: copy.split("\n"), timeout }),
    onSuccess: () => onClose(),
  });
  const footer = (
    <>
      <Button onClick={onClose}>{t.cancel}</Button>
      <Button variant="primary" disabled={save.isPending} onClick={() => save.mutate()}>
        {t.save}
      </Button>
    </>
  );
  return (
    <Dialog title={t.setUpTitle(baseName(project))} description={t.setUpHelp} footer={footer} onClose={onClose}>
      <TextBox code label={t.copy} help={t.copyHelp} placeholder=".env" value={copy} onChange={setCopy} />
      <TextBox code label={t.command} help={t.commandHelp} placeholder="npm ci" value={setup} onChange={setSetup} />
      <div className="flex items-center justify-between gap-3 text-caption">
        <label htmlFor={timeoutId}>{t.timeout}</label>
        <Field
          id={timeoutId}
          inputMode="numeric"
          className="w-24 text-right tabular-nums"
          value={seconds}
          onChange={setSeconds}
          onEnter={() => save.mutate()}
        />
      </div>
      {save.error && <ErrorNote error={save.error} />}
    </Dialog>
  );
}
