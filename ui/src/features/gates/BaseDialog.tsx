import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { Button } from "@/components/Button";
import { Dialog } from "@/components/Dialog";
import { ErrorNote } from "@/components/Status";
import { Select } from "@/features/settings/sections/controls";
import { useStrings } from "@/i18n";
import { commands, type SessionId } from "@/kernel";
import { Row } from "./parts";
import { reviewStrings } from "./reviewStrings";
import { strings } from "./strings";

interface BaseDialogProps {
  session: SessionId;
  /** The likeliest first. */
  branches: string[];
  onClose(chosen: boolean): void;
}

export function BaseDialog({ session, branches, onClose }: BaseDialogProps) {
  const t = useStrings(reviewStrings);
  const { cancel } = useStrings(strings);
  const [base, setBase] = useState(branches[0] ?? "");
  const { mutate, error, isPending } = useMutation({
    mutationFn: () => commands.gateReview(session, { type: "set_base", base }),
    onSuccess: () => onClose(true),
  });
  const footer = (
    <>
      <Button onClick={() => onClose(false)}>{cancel}</Button>
      <Button variant="primary" disabled={isPending} onClick={() => mutate()}>
        {t.use}
      </Button>
    </>
  );
  const choices = branches.map((branch) => ({ value: branch, label: branch }));
  return (
    <Dialog title={t.baseTitle} description={t.baseAbout} footer={footer} onClose={() => onClose(false)}>
      <Row label={t.base}>
        <Select label={t.base} choices={choices} value={base} onChange={setBase} />
      </Row>
      {error && <ErrorNote error={error} />}
    </Dialog>
  );
}
