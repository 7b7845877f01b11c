import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { Button } from "@/components/Button";
import { Field } from "@/components/Field";
import { ErrorNote } from "@/components/Status";
import { useStrings } from "@/i18n";
import { commands } from "@/kernel";
import { splitCommandLine } from "./commandLine";
import { refreshHarnesses } from "./queries";
import { strings } from "./strings";

export function AddAgent() {
  const t = useStrings(strings);
  const [id, setId] = useState("");
  const [command, setCommand] = useState("");
  const add = useMutation({
    mutationFn: () => commands.harnessAdd(id.trim(), splitCommandLine(command)),
    onSuccess() {
      setId("");
      setCommand("");
      refreshHarnesses();
    },
  });
  const ready = id.trim() !== "" && command.trim() !== "" && !add.isPending;
  const submit = () => ready && add.mutate();

  return (
    <div>
      <div className="flex gap-2">
        <Field
          aria-label={t.agentId}
          placeholder={t.agentId}
          className="w-40"
          value={id}
          onChange={setId}
          onEnter={submit}
        />
        <Field
          aria-label={t.agentCommand}
          placeholder={t.agentCommand}
          className="flex-1 font-mono text-caption placeholder:font-sans placeholder:text-body"
          value={command}
          onChange={setCommand}
          onEnter={submit}
        />
        <Button className="h-9" disabled={!ready} onClick={submit}>
          {t.add}
        </Button>
      </div>
      {add.error && <ErrorNote error={add.error} className="mt-2" />}
    </div>
  );
}
