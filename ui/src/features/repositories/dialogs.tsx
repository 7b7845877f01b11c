import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { Button } from "@/components/Button";
import { Dialog } from "@/components/Dialog";
import { Field } from "@/components/Field";
import { ErrorNote } from "@/components/Status";
import { Select } from "@/features/settings/sections/controls";
import { useStrings } from "@/i18n";
import type { RelationKey, RelationKind, RepoChange } from "@/kernel";
import { strings } from "./strings";

interface RelationDialogProps {
  names: string[];
  run(change: RepoChange): Promise<unknown>;
  close(): void;
}

export function RelationDialog({ names, run, close }: RelationDialogProps) {
  const t = useStrings(strings);
  const [key, setKey] = useState<RelationKey>({ from: names[0] ?? "", kind: "calls", to: names[1] ?? "" });
  const [evidence, setEvidence] = useState("");
  const saving = useMutation({ mutationFn: () => run({ type: "relate", key, evidence }), onSuccess: () => close() });
  const repositories = names.map((name) => ({ value: name, label: name }));
  const kinds = (Object.keys(t.kinds) as RelationKind[]).map((value) => ({ value, label: t.kinds[value] }));
  const footer = (
    <>
      <Button onClick={() => close()}>{t.cancel}</Button>
      <Button variant="primary" disabled={key.from === key.to || saving.isPending} onClick={() => saving.mutate()}>
        {t.add}
      </Button>
    </>
  );
  return (
    <Dialog title={t.addRelation} description={t.relationHelp} footer={footer} onClose={() => close()}>
      <div className="grid grid-cols-3 gap-2 [&>button]:w-auto">
        <Select label={t.from} choices={repositories} value={key.from} onChange={(from) => setKey({ ...key, from })} />
        <Select label={t.kind} choices={kinds} value={key.kind} onChange={(kind) => setKey({ ...key, kind })} />
        <Select label={t.to} choices={repositories} value={key.to} onChange={(to) => setKey({ ...key, to })} />
      </div>
      <Field
        aria-label={t.evidence}
        placeholder="src/client.ts:12"
        className="shrink-0 font-mono text-small"
        value={evidence}
        onChange={setEvidence}
        onEnter={() => saving.mutate()}
      />
      {saving.error && <ErrorNote error={saving.error} />}
    </Dialog>
  );
}
