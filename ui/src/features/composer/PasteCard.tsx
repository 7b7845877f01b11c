import { useQuery } from "@tanstack/react-query";
import { FileText } from "lucide-react";
import { useState } from "react";
import { Button } from "@/components/Button";
import { Dialog } from "@/components/Dialog";
import { ErrorNote, Loading } from "@/components/Status";
import { useStrings } from "@/i18n";
import { formatBytes } from "@/i18n/format";
import { commands, type Paste } from "@/kernel";
import { strings } from "./strings";

/** More than this takes too long to lay out. */
const PREVIEWED = 100_000;

interface PasteCardProps {
  paste: Paste;
  onInsert(text: string): void;
}

/** A long paste. A click shows its text. */
export function PasteCard({ paste, onInsert }: PasteCardProps) {
  const t = useStrings(strings);
  const [open, setOpen] = useState(false);
  const size = `${t.lines(paste.lines)} · ${formatBytes(paste.blob.bytes)}`;
  const text = useQuery({
    queryKey: ["blob", paste.blob.id, "paste"],
    async queryFn() {
      const bytes = Uint8Array.from(atob(await commands.blobRead(paste.blob.id)), (byte) => byte.charCodeAt(0));
      return new TextDecoder().decode(bytes);
    },
    enabled: open,
    gcTime: 30_000,
  });
  const insert = (
    <Button disabled={!text.data} onClick={() => onInsert(text.data ?? "")}>
      {t.insertAsText}
    </Button>
  );
  return (
    <>
      <button
        type="button"
        aria-label={`${t.pastedText}: ${paste.name}`}
        className="flex h-14 w-52 items-center gap-2 rounded-lg border bg-surface px-3 text-left hover:bg-hover"
        onClick={() => setOpen(true)}
      >
        <FileText className="text-soft" />
        <span className="min-w-0 text-small">
          <span className="block truncate">{paste.name || t.pastedText}</span>
          <span className="block truncate text-faint">{size}</span>
        </span>
      </button>
      {open && (
        <Dialog title={t.pastedText} description={size} footer={insert} onClose={() => setOpen(false)}>
          {text.isPending && <Loading />}
          {text.isError && <ErrorNote error={text.error} onRetry={text.refetch} />}
          {text.data && (
            <textarea
              readOnly
              aria-label={t.pastedText}
              rows={18}
              value={text.data.slice(0, PREVIEWED)}
              className="min-h-0 resize-none rounded-lg border bg-inset p-3 font-mono text-small"
            />
          )}
          {text.data && text.data.length > PREVIEWED && <p className="text-faint text-small">{t.previewCut}</p>}
        </Dialog>
      )}
    </>
  );
}
