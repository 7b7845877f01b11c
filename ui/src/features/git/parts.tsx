// What the git dialogs share.

import { type ReactNode, useId } from "react";
import { Button } from "@/components/Button";
import { Dialog } from "@/components/Dialog";
import { ErrorNote, Loading } from "@/components/Status";
import { useStrings } from "@/i18n";
import type { GitAction, GitStatus, SessionId } from "@/kernel";
import { revealHidden } from "@/lib/text";
import { useGitRun } from "./queries";
import { strings } from "./strings";

export interface StepProps {
  session: SessionId;
  cwd: string;
  status: GitStatus;
  close(): void;
}

interface FormProps extends StepProps {
  title: string;
  description?: string;
  /** On the main button. */
  verb: string;
  /** None while the form is incomplete. */
  action: GitAction | null;
  children: ReactNode;
}

/** Mod+Enter submits it from any field. Closing it does not stop git. */
export function GitForm({ session, cwd, status, close, title, description, verb, action, children }: FormProps) {
  const t = useStrings(strings);
  const form = useId();
  const run = useGitRun(session, cwd, close);
  const submit = (chosen: GitAction | null) => chosen && !run.isPending && run.mutate(chosen);
  const message = action && "message" in action ? action.message : null;
  const footer = (
    <>
      <Button onClick={() => close()}>{run.isPending ? t.close : t.cancel}</Button>
      {run.error?.code === "merge_conflict" && status.can_merge && (
        <Button onClick={() => submit({ type: "update", message: message ?? null })}>{t.handOver}</Button>
      )}
      <Button variant="primary" type="submit" form={form} disabled={!action || run.isPending}>
        {verb}
      </Button>
    </>
  );
  return (
    <Dialog title={revealHidden(title)} description={description} footer={footer} onClose={close}>
      <form
        id={form}
        className="flex flex-col gap-3"
        onSubmit={(event) => {
          event.preventDefault();
          submit(action);
        }}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || event.nativeEvent.isComposing) return;
          event.preventDefault();
          submit(action);
        }}
      >
        {children}
      </form>
      {run.isPending && <Loading label={t.working} />}
      {run.error && <ErrorNote error={run.error} />}
    </Dialog>
  );
}

export function Files({ label, status: { files, changed } }: { label: string; status: GitStatus }) {
  const t = useStrings(strings);
  return (
    <div className="flex flex-col gap-1.5">
      <p className="text-caption">{label}</p>
      <ul
        aria-label={label}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
        className="max-h-36 select-text overflow-y-auto rounded-lg border bg-inset px-3 py-2 font-mono text-small -outline-offset-1 wrap-anywhere"
      >
        {files.map((file, index) => file !== files[index - 1] && <li key={file}>{revealHidden(file)}</li>)}
        {changed > files.length && <li className="font-sans text-soft">{t.more(changed - files.length)}</li>}
      </ul>
    </div>
  );
}

/** In the place of a form that cannot be used. */
export function Unavailable({ title, why, close }: { title: string; why: string; close(): void }) {
  const t = useStrings(strings);
  return (
    <Dialog title={title} footer={<Button onClick={() => close()}>{t.cancel}</Button>} onClose={close}>
      <p className="text-soft">{why}</p>
    </Dialog>
  );
}
