import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Button } from "@/components/Button";
import { Dialog } from "@/components/Dialog";
import { ErrorNote } from "@/components/Status";
import { useStrings } from "@/i18n";
import { commands, type SessionId, type TeamAction } from "@/kernel";
import { strings } from "./strings";

interface ActionDialogProps {
  lead: SessionId;
  title: string;
  description: string;
  confirm: string;
  dismiss?: string;
  /** Taken in order. With none, the form is not yet complete. */
  actions: TeamAction[];
  working?: boolean;
  close(): void;
  children?(submit: () => void): ReactNode;
}

/** Asks something of a team, and stays open with the reason if that is refused. */
export function ActionDialog({ lead, confirm, dismiss, actions, close, children, ...frame }: ActionDialogProps) {
  const t = useStrings(strings);
  const { mutate, error, isPending } = useMutation({
    async mutationFn() {
      for (const action of actions) await commands.teamAct(lead, action);
    },
    onSuccess: () => close(),
  });
  const ready = actions.length > 0 && !isPending;
  const submit = () => void (ready && mutate());
  const footer = (
    <>
      <Button onClick={() => close()}>{dismiss ?? t.cancel}</Button>
      <Button variant="primary" disabled={!ready} onClick={submit}>
        {confirm}
      </Button>
    </>
  );
  return (
    <Dialog {...frame} footer={footer} onClose={() => close()}>
      {children?.(submit)}
      {error && <ErrorNote error={error} />}
    </Dialog>
  );
}
