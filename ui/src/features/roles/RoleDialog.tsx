import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { Button } from "@/components/Button";
import { Dialog } from "@/components/Dialog";
import { Field } from "@/components/Field";
import { TextBox } from "@/components/Form";
import { ErrorNote } from "@/components/Status";
import { useStrings } from "@/i18n";
import { commands, type Role } from "@/kernel";
import { strings } from "./strings";
import { titleOf } from "./words";

/** Edits a role's file or, with no role, makes one. */
export function RoleDialog({ role, close }: { role?: Role; close(): void }) {
  const t = useStrings(strings);
  const [name, setName] = useState(role?.name ?? "");
  const [text, setText] = useState(role?.text ?? t.blank);
  const saving = useMutation({
    mutationFn: (text: string | null) => commands.roleSave(name, text, role?.text ?? null),
    onSuccess: () => close(),
  });
  const footer = (
    <>
      {role?.path && (
        <Button className="mr-auto" disabled={saving.isPending} onClick={() => saving.mutate(null)}>
          {role.built_in ? t.reset : t.remove}
        </Button>
      )}
      <Button onClick={() => close()}>{t.cancel}</Button>
      <Button
        variant="primary"
        disabled={!name.trim() || text === role?.text || saving.isPending}
        onClick={() => saving.mutate(text)}
      >
        {t.save}
      </Button>
    </>
  );
  return (
    <Dialog
      working
      title={role ? t.edit(titleOf(role.name, t)) : t.newRole}
      description={t.editorHelp}
      footer={footer}
      onClose={() => close()}
    >
      {!role && <Field aria-label={t.name} placeholder={t.name} className="shrink-0" value={name} onChange={setName} />}
      <div className="[&_textarea]:font-mono [&_textarea]:text-small">
        <TextBox label={t.text} rows={18} value={text} onChange={setText} />
      </div>
      {role?.path && <p className="select-text font-mono text-faint text-small wrap-anywhere">{role.path}</p>}
      {saving.error && <ErrorNote error={saving.error} />}
    </Dialog>
  );
}
