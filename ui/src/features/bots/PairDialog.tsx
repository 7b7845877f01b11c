import { useMutation } from "@tanstack/react-query";
import { useEffect, useId, useState } from "react";
import { Button } from "@/components/Button";
import { ShellCommand } from "@/components/Copy";
import { Dialog } from "@/components/Dialog";
import { Field } from "@/components/Field";
import { Labelled } from "@/components/Form";
import { ErrorNote } from "@/components/Status";
import { Switch } from "@/features/settings/sections/controls";
import { ChoiceRow } from "@/features/workflows/InputFields";
import { useStrings } from "@/i18n";
import type { BotInfo } from "@/kernel";
import { useNow } from "@/lib/useNow";
import { changeBot } from "./queries";
import { strings } from "./strings";

export function PairDialog({ bot: { name, people }, onClose }: { bot: BotInfo; onClose(): void }) {
  const t = useStrings(strings);
  const field = useId();
  const [label, setLabel] = useState("");
  const [owner, setOwner] = useState(false);
  const { mutate, data, error, isPending } = useMutation({
    mutationFn: () => changeBot(name, { type: "pair", label: label.trim() || null, owner }),
    gcTime: 0,
  });
  const now = useNow(1000);
  const code = data && now < data.expires_at ? data.code : null;
  const [known] = useState(people.length);
  const someoneJoined = people.length > known;
  useEffect(() => {
    if (someoneJoined) onClose();
  }, [someoneJoined, onClose]);

  const footer = (
    <>
      <Button onClick={onClose}>{t.close}</Button>
      <Button variant="primary" disabled={isPending} onClick={() => mutate()}>
        {t.makeCode}
      </Button>
    </>
  );
  return (
    <Dialog title={t.pair} footer={footer} onClose={onClose}>
      <p className="text-caption text-soft">{t.pairWarning}</p>
      <Labelled label={t.label} field={field}>
        <Field id={field} value={label} readOnly={code !== null} onChange={setLabel} onEnter={() => mutate()} />
      </Labelled>
      <ChoiceRow label={t.asOwner}>
        <Switch label={t.asOwner} on={owner} disabled={code !== null} onChange={setOwner} />
      </ChoiceRow>
      <div role="status" className="flex flex-col gap-1.5 text-caption empty:absolute">
        {data && <p>{code ? t.codeHelp : t.expired}</p>}
        {code && <ShellCommand command={`/pair ${code}`} />}
      </div>
      {error && <ErrorNote error={error} />}
    </Dialog>
  );
}
