import { Puzzle, X } from "lucide-react";
import { Button, IconButton } from "@/components/Button";
import { CopyButton } from "@/components/Copy";
import { ErrorNote, Spinner } from "@/components/Status";
import { type DraftKey, editDraft, focusDraft } from "@/features/composer/drafts";
import { useStrings } from "@/i18n";
import { revealHidden } from "@/lib/text";
import { strings } from "./strings";
import type { CommandCall } from "./usePluginCommands";

/** What a plugin's command said, at the top of the composer. No model sees it unless the user passes it on. */
export default function CommandResult({ call, draft }: { call: CommandCall; draft: DraftKey }) {
  const t = useStrings(strings);
  const name = call.variables?.line.text.split(/\s/, 1)[0] ?? "";
  const text = call.data?.replace(/\r\n/g, "\n").trimEnd();
  function close() {
    call.reset();
    focusDraft(draft);
  }
  function addToPrompt() {
    editDraft(draft, (prompt) => ({ text: `${prompt.text}${prompt.text && "\n\n"}${revealHidden(text ?? "")}` }));
    close();
  }
  return (
    <section aria-label={name} className="border-b text-caption">
      <div className="flex items-center gap-2 py-1 pr-1.5 pl-3 text-soft">
        {call.isPending ? <Spinner /> : <Puzzle className="size-3.5" />}
        <span className="truncate font-mono">{name}</span>
        <span role="status" className="flex-1">
          {call.isPending ? t.running : call.isSuccess && <span className={text ? "sr-only" : ""}>{t.done}</span>}
        </span>
        {text && (
          <>
            <Button variant="ghost" onClick={addToPrompt}>
              {t.addToPrompt}
            </Button>
            <CopyButton text={text} />
          </>
        )}
        <IconButton small icon={X} label={t.dismiss} onClick={close} />
      </div>
      {call.error && <ErrorNote error={call.error} className="px-3 pb-3" />}
      {text && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        <p tabIndex={0} className="mx-3 mb-2 max-h-48 select-text overflow-y-auto whitespace-pre-wrap wrap-anywhere">
          {revealHidden(text)}
        </p>
      )}
    </section>
  );
}
