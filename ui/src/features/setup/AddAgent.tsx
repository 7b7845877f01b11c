import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { Button } from "@/components/Button";
import { Field } from "@/components/Field";
import { ErrorNote } from "@/components/Status";
import { splitCommandLine } from "@/features/harnesses/commandLine";
import { refreshHarnesses } from "@/features/harnesses/queries";
import { useStrings } from "@/i18n";
import { commands } from "@/kernel";
import { showHarness } from "./places";
import { strings } from "./strings";

export function AddAgent() {
  const t = useStrings(strings);
  const [id, setId] = useState("");
  const [command, setCommand] = useState("");
  const add = useMutation({
    mutationFn: () => commands.harnessAdd(id.trim(), splitCommandLine(command)),
    async onSuccess(added) {
      setId("");
      setCommand("");
      await refreshHarnesses();
      // Its row is at the other end of a long page.
      showHarness(added.id);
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
