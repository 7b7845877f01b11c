import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { create } from "zustand";
import { Button } from "@/components/Button";
import { CopyButton } from "@/components/Copy";
import { Dialog } from "@/components/Dialog";
import { TextBox } from "@/components/Form";
import { ErrorNote, Loading, Spinner } from "@/components/Status";
import { Select } from "@/features/settings/sections/controls";
import { useSettings } from "@/features/settings/settings";
import { useStrings } from "@/i18n";
import { commands, host, type Session, type SessionId } from "@/kernel";
import { showDialog } from "@/lib/dialogs";
import { isSubmit } from "@/lib/keys";
import { takeAnswer } from "./AnswerDialog";
import { labels, siteName } from "./actions";
import { strings } from "./strings";

const PARTS = ["goal", "state", "error", "question"] as const;
type Parts = Record<(typeof PARTS)[number], string>;

const MOST_ROWS: Record<keyof Parts, number> = { goal: 4, state: 8, error: 5, question: 4 };

/** They outlive the dialog, until the session has another turn. */
const useEdits = create<Record<string, Partial<Parts> | undefined>>(() => ({}));

export async function askAbout({ id, turns }: Session) {
  const site = await showDialog<string | null>((close) => <AskDialog session={id} turns={turns} close={close} />);
  if (site) await takeAnswer(id, siteName(site));
}

interface AskDialogProps {
  session: SessionId;
  turns: number;
  /** With the site that was opened, if one was. */
  close(site: string | null): void;
}

function AskDialog({ session, turns, close }: AskDialogProps) {
  const t = useStrings(strings);
  const sites = useSettings((settings) => settings.chat_sites);
  const [chosen, choose] = useState<string>();
  const site = sites.find((site) => site === chosen) ?? sites[0];
  const draft = useQuery({ queryKey: ["ask", session], queryFn: () => commands.askDraft(session), gcTime: 0 });
  const key = `${session} ${turns}`;
  const edits = useEdits((all) => all[key]);

  const parts = draft.data && { ...draft.data, question: draft.data.error ? t.aboutError : t.aboutNext, ...edits };
  const text = PARTS.filter((part) => parts?.[part].trim())
    .map((part) => `## ${t.parts[part]}\n\n${parts?.[part].trim()}`)
    .join("\n\n");

  const opening = useMutation({
    async mutationFn({ site, copied }: { site: string; copied: Promise<void> }) {
      await copied;
      await (host.desktop ? commands.askOpen(site, text) : host.openUrl(site));
      close(site);
    },
  });
  // WebKit lets a page write to the clipboard only during the click.
  const open = () =>
    site && text && !opening.isPending && opening.mutate({ site, copied: navigator.clipboard.writeText(text) });

  return (
    <Dialog
      working
      title={useStrings(labels).ask(siteName(site))}
      description={t.about}
      onClose={() => close(null)}
      footer={
        <div className="flex flex-1 items-center gap-2">
          {sites.length > 1 && (
            <Select
              label={t.site}
              choices={sites.map((value) => ({ value, label: siteName(value) }))}
              value={site}
              onChange={choose}
            />
          )}
          {text && <CopyButton text={text} label={t.copy} />}
          {edits && (
            <Button variant="ghost" onClick={() => useEdits.setState({ [key]: undefined })}>
              {t.startOver}
            </Button>
          )}
          <Button className="ml-auto" onClick={() => close(null)}>
            {t.cancel}
          </Button>
          <Button variant="primary" disabled={!text || opening.isPending} onClick={open}>
            {opening.isPending && <Spinner />}
            {t.open(siteName(site))}
          </Button>
        </div>
      }
    >
      {draft.isPending && <Loading label={t.drafting} className="py-8" />}
      {draft.error && <ErrorNote error={draft.error} onRetry={draft.refetch} />}
      {opening.error && <ErrorNote error={opening.error} />}
      {parts &&
        PARTS.map((part) => (
          <TextBox
            key={part}
            label={t.parts[part]}
            placeholder={t.leftOut}
            rows={Math.min(MOST_ROWS[part], rowsFor(parts[part]))}
            autoFocus={part === "question"}
            value={parts[part]}
            onChange={(value) => useEdits.setState({ [key]: { ...edits, [part]: value } })}
            onKeyDown={(event) => {
              if (isSubmit(event) && (event.ctrlKey || event.metaKey)) open();
            }}
          />
        ))}
    </Dialog>
  );
}

const LETTERS_IN_A_ROW = 100;

const rowsFor = (text: string) =>
  text.split("\n").reduce((rows, line) => rows + 1 + Math.floor(line.length / LETTERS_IN_A_ROW), 0);
