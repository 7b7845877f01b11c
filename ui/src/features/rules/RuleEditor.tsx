import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { create } from "zustand";
import { Button } from "@/components/Button";
import { VERBATIM } from "@/components/Field";
import { ErrorNote } from "@/components/Status";
import { useStrings } from "@/i18n";
import { commands } from "@/kernel";
import { refreshRules } from "./queries";
import { strings } from "./strings";

interface Draft {
  text: string;
  /** The file's text when the typing began. */
  was: string | null;
}

/** By name. They outlive the page, so leaving it loses no words. */
const useDrafts = create<Record<string, Draft | undefined>>(() => ({}));

const BOX = "w-full rounded-lg border bg-card px-3 py-2 font-mono text-small -outline-offset-1";

interface RuleEditorProps {
  name: string;
  /** What the file holds now, or null for a new document. */
  saved: string | null;
  label: string;
  placeholder: string;
  rows: number;
  /** It stands before the buttons. */
  children?: ReactNode;
  onSaved?(): void;
}

/** If the file changes under a draft, both texts are shown, and the user chooses. */
export function RuleEditor({ name, saved, label, placeholder, rows, children, onSaved }: RuleEditorProps) {
  const t = useStrings(strings);
  const key = saved === null ? "" : name;
  const draft = useDrafts((drafts) => drafts[key]);
  const setDraft = (next?: Draft) => useDrafts.setState({ [key]: next });
  const saving = useMutation({
    mutationFn: (text: string) => commands.rulesSave(name, text, saved).finally(refreshRules),
    onSuccess: (_, text) => {
      const typed = useDrafts.getState()[key]?.text ?? text;
      setDraft(typed === text ? undefined : { text: typed, was: text });
      onSaved?.();
    },
  });
  const text = draft?.text ?? saved ?? "";
  const isEdited = text !== (saved ?? "");
  const isOvertaken = isEdited && draft !== undefined && draft.was !== saved && !saving.isPending;

  function type(text: string) {
    if (!saving.isPending) saving.reset();
    setDraft(text === saved && !saving.isPending ? undefined : { text, was: draft && isEdited ? draft.was : saved });
  }

  return (
    <div className="flex flex-col gap-2">
      <textarea
        {...VERBATIM}
        aria-label={label}
        placeholder={placeholder}
        rows={rows}
        className={`${BOX} resize-y`}
        value={text}
        onChange={(event) => type(event.target.value)}
      />
      {isOvertaken && (
        <div className="flex flex-col gap-2 rounded-xl border border-warning/40 p-3">
          <p role="alert" className="text-caption">
            {t.overtaken}
          </p>
          <textarea readOnly aria-label={t.fileText} rows={5} className={`${BOX} resize-y`} value={saved ?? ""} />
        </div>
      )}
      {saving.error && saving.error.code !== "too_late" && <ErrorNote error={saving.error} />}
      <div className="flex flex-wrap items-center gap-2">
        <div className="flex min-w-0 flex-1 items-center gap-2">{children}</div>
        <span role="status" className="text-caption text-soft">
          {isEdited ? t.unsaved : saving.isSuccess && t.saved}
        </span>
        {isEdited && <Button onClick={() => setDraft()}>{isOvertaken ? t.takeFile : t.discard}</Button>}
        <Button
          variant="primary"
          disabled={!isEdited || !name.trim()}
          onClick={() => saving.isPending || saving.mutate(text)}
        >
          {isOvertaken ? t.keepMine : t.save}
        </Button>
      </div>
    </div>
  );
}

export const FilePath = ({ path }: { path: string | null }) => (
  <p className="select-text font-mono text-faint text-small wrap-anywhere">{path}</p>
);
