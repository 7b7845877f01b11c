import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { defineStrings, useStrings } from "@/i18n";
import { KernelText } from "@/i18n/kernel";
import { showDialog } from "@/lib/dialogs";
import { Button } from "./Button";
import { Dialog } from "./Dialog";
import { ErrorNote } from "./Status";
import { strings } from "./strings";

interface ConfirmProps {
  title: string;
  /** On the main button. */
  verb: string;
  /** If it fails, the dialog stays open with the reason. */
  action?(): Promise<unknown>;
  onClose(confirmed: boolean): void;
  children: ReactNode;
}

/** Asks before a step that is hard to take back. Cancel has the focus. */
function Confirm({ title, verb, action, onClose, children }: ConfirmProps) {
  const t = useStrings(strings);
  const { mutate, error, isPending } = useMutation({
    mutationFn: async () => action?.(),
    onSuccess: () => onClose(true),
  });
  const footer = (
    <>
      <Button onClick={() => onClose(false)}>{t.cancel}</Button>
      <Button variant="primary" disabled={isPending} onClick={() => mutate()}>
        {verb}
      </Button>
    </>
  );
  return (
    <Dialog title={title} footer={footer} onClose={() => onClose(false)}>
      <div className="flex flex-col gap-2 text-soft">{children}</div>
      {error && <ErrorNote error={error} />}
    </Dialog>
  );
}

/** Asks whether to do what `verb` says. It may lie over another dialog. `detail` is a message of the kernel. */
export const askFirst = (title: string, help: ReactNode, verb: string, detail?: string) =>
  showDialog<boolean>(
    (close) => (
      <Confirm title={title} verb={verb} onClose={close}>
        {help}
        {detail && <KernelText as="p" text={detail} className="text-caption wrap-anywhere" />}
      </Confirm>
    ),
    { urgent: true },
  );

/** Apart from the other words, which are needed at the start. */
const removal = defineStrings({
  en: { verb: "Remove", question: (name: string) => `Remove ${name}?` },
  zh: { verb: "移除", question: (name) => `移除 ${name}？` },
});

interface RemoveProps extends Pick<ConfirmProps, "action" | "onClose" | "children"> {
  name: string;
}

/** Its children say what goes and what stays. */
export function ConfirmRemoval({ name, ...props }: RemoveProps) {
  const t = useStrings(removal);
  return <Confirm title={t.question(name)} verb={t.verb} {...props} />;
}
