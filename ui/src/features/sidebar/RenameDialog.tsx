import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { Button } from "@/components/Button";
import { Dialog } from "@/components/Dialog";
import { Field } from "@/components/Field";
import { ErrorNote } from "@/components/Status";
import { useStrings } from "@/i18n";
import { commands, type Session } from "@/kernel";
import { showDialog } from "@/lib/dialogs";
import { strings } from "./strings";

export const askForTitle = (session: Session) =>
  showDialog((close) => <RenameDialog session={session} close={close} />);

function RenameDialog({ session, close }: { session: Session; close(): void }) {
  const t = useStrings(strings);
  const [title, setTitle] = useState(session.title);
  const save = useMutation({ mutationFn: () => commands.sessionRename(session.id, title), onSuccess: () => close() });
  const ready = title.trim() !== "" && !save.isPending;
  const footer = (
    <>
      <Button onClick={() => close()}>{t.cancel}</Button>
      <Button variant="primary" disabled={!ready} onClick={() => save.mutate()}>
        {t.rename}
      </Button>
    </>
  );
  return (
    <Dialog title={t.renameSession} footer={footer} onClose={close}>
      <Field
        aria-label={t.title}
        value={title}
        onFocus={(event) => event.target.select()}
        onChange={setTitle}
        onEnter={() => ready && save.mutate()}
      />
      {save.error && <ErrorNote error={save.error} />}
    </Dialog>
  );
}
