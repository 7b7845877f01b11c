import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { Button } from "@/components/Button";
import { Dialog } from "@/components/Dialog";
import { Field } from "@/components/Field";
import { Markdown } from "@/components/markdown/Markdown";
import { ErrorNote } from "@/components/Status";
import { useStrings } from "@/i18n";
import { commands, type RuleDocument } from "@/kernel";
import { showDialog } from "@/lib/dialogs";
import { refreshRules, useRules } from "./queries";
import { FilePath, RuleEditor } from "./RuleEditor";
import { strings } from "./strings";

export const readDocument = (document: RuleDocument) =>
  showDialog((close) => <Reader document={document} close={close} />);

/** With no document, it makes one. */
export const editDocument = (document?: RuleDocument) =>
  showDialog((close) => <Editor opened={document} close={close} />);

function Reader({ document, close }: { document: RuleDocument; close(): void }) {
  const t = useStrings(strings);
  const description = document.source === "project" ? t.fromProject : undefined;
  return (
    <Dialog working title={document.name} description={description} onClose={() => close()}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <section tabIndex={0} aria-label={document.name} className="select-text outline-none">
        <Markdown reflow text={document.body} />
      </section>
      {document.path && <FilePath path={document.path} />}
    </Dialog>
  );
}

function Editor({ opened, close }: { opened?: RuleDocument; close(): void }) {
  const t = useStrings(strings);
  const [name, setName] = useState(opened?.name ?? "");
  const current = useRules(null).data?.book.documents.find((document) => document.name === opened?.name) ?? opened;
  const removing = useMutation({
    mutationFn: () => commands.rulesSave(name, null, current?.text ?? null).finally(refreshRules),
    onSuccess: () => close(),
  });
  return (
    <Dialog working title={opened ? t.edit(name) : t.newDocument} description={t.editorHelp} onClose={() => close()}>
      {!opened && (
        <Field aria-label={t.name} placeholder={t.name} className="shrink-0" value={name} onChange={setName} />
      )}
      <RuleEditor
        name={name}
        saved={current?.text ?? null}
        label={t.text}
        placeholder={t.sample}
        rows={18}
        onSaved={() => close()}
      >
        {current?.path && (
          <Button disabled={removing.isPending} onClick={() => removing.mutate()}>
            {current.overrides ? t.reset : t.remove}
          </Button>
        )}
      </RuleEditor>
      {removing.error && <ErrorNote error={removing.error} />}
    </Dialog>
  );
}
