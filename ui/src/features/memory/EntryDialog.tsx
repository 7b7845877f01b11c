import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { Button } from "@/components/Button";
import { Dialog } from "@/components/Dialog";
import { TextBox } from "@/components/Form";
import { ErrorNote } from "@/components/Status";
import { toast } from "@/components/Toasts";
import { Select } from "@/features/settings/sections/controls";
import { useStrings } from "@/i18n";
import type { MemoryChange, MemoryDraft, MemoryKind, MemoryOutcome } from "@/kernel";
import { showDialog } from "@/lib/dialogs";
import { baseName } from "@/lib/paths";
import { changeMemory, GENERAL_KINDS, PROJECT_KINDS, words } from "./changes";
import { DETAILS } from "./parts";
import { strings } from "./strings";

interface Editing {
  purpose: "add" | "edit" | "accept";
  cwd: string | null;
  content: MemoryDraft;
  /** With one, there is no choice. */
  kinds: MemoryKind[];
  change(content: MemoryDraft): MemoryChange;
}

export async function editEntry(editing: Editing) {
  const outcome = await showDialog<MemoryOutcome | null>((close) => <EntryDialog {...editing} close={close} />);
  if (outcome?.status === "merged") toast({ text: words().merged });
  return outcome;
}

export const kindsIn = (cwd: string | null) => (cwd ? [...PROJECT_KINDS, ...GENERAL_KINDS] : GENERAL_KINDS);

export function addEntry(cwd: string | null, kinds: MemoryKind[], kind = kinds[0] ?? "note") {
  const content = { kind, text: "", why: null, when: null, handoff: null, replaces: null };
  return editEntry({ purpose: "add", cwd, content, kinds, change: (content) => ({ type: "add", content }) });
}

/** From the palette, where no list shows the result. */
export async function remember(cwd: string | null) {
  if ((await addEntry(cwd, kindsIn(cwd)))?.status === "saved") toast({ text: words().remembered });
}

function EntryDialog({
  purpose,
  cwd,
  content,
  kinds,
  change,
  close,
}: Editing & { close(to: MemoryOutcome | null): void }) {
  const t = useStrings(strings);
  const [draft, setDraft] = useState(content);
  const saving = useMutation({
    mutationFn: () => changeMemory(cwd, change(draft)),
    onSuccess: (outcome) => close(outcome),
  });
  const isGeneral = GENERAL_KINDS.includes(draft.kind);
  const applies = { why: !isGeneral, when: !isGeneral, handoff: draft.kind === "episode" };
  const footer = (
    <>
      <Button onClick={() => close(null)}>{t.cancel}</Button>
      <Button variant="primary" disabled={!draft.text.trim() || saving.isPending} onClick={() => saving.mutate()}>
        {purpose === "accept" ? t.accept : t.save}
      </Button>
    </>
  );
  return (
    <Dialog
      working
      title={t.titles[purpose]}
      description={isGeneral || !cwd ? t.holdsEverywhere : t.holdsIn(baseName(cwd))}
      footer={footer}
      onClose={() => close(null)}
    >
      <TextBox label={t.text} rows={4} value={draft.text} onChange={(text) => setDraft({ ...draft, text })} />
      {DETAILS.filter((name) => applies[name] || draft[name] !== null).map((name) => (
        <TextBox
          key={name}
          label={t.optional(t.details[name])}
          rows={1}
          value={draft[name] ?? ""}
          onChange={(text) => setDraft({ ...draft, [name]: text })}
        />
      ))}
      {kinds.length > 1 && (
        <div className="flex flex-col gap-1 text-caption">
          <span aria-hidden className="text-soft">
            {t.kind}
          </span>
          <Select
            label={t.kind}
            choices={kinds.map((value) => ({ value, label: t.kinds[value] }))}
            value={draft.kind}
            onChange={(kind) => setDraft({ ...draft, kind })}
          />
        </div>
      )}
      {saving.error && <ErrorNote error={saving.error} />}
    </Dialog>
  );
}
