import { CircleAlert, X } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "@/components/Button";
import { Spinner } from "@/components/Status";
import { Thumbnail } from "@/components/Thumbnail";
import { useStrings } from "@/i18n";
import { KernelText } from "@/i18n/kernel";
import type { Image, Paste, Prompt } from "@/kernel";
import { shown } from "./content";
import { type DraftKey, editDraft } from "./drafts";
import { PasteCard } from "./PasteCard";
import { strings } from "./strings";
import type { Attaching } from "./useAttachments";
import type { EditorState } from "./useEditor";

interface AttachmentsProps {
  draft: DraftKey;
  prompt: Prompt;
  editor: EditorState;
  busy: boolean;
}

export function Attachments({ draft, prompt: { images, pastes }, editor, busy }: AttachmentsProps) {
  if (images.length + pastes.length === 0 && !busy) return null;

  function remove(removed: Image | Paste) {
    editDraft(draft, (now) => ({
      images: now.images.filter((image) => image !== removed),
      pastes: now.pastes.filter((paste) => paste !== removed),
    }));
    editor.focus();
  }

  function insert(paste: Paste, text: string) {
    remove(paste);
    editor.replace(editor.selection, shown({ text, chips: [] }));
  }

  return (
    <div className="flex gap-2 overflow-x-auto px-3 pt-3">
      {images.map((image) => (
        <Removable key={image.blob.id} name={image.name} onRemove={() => remove(image)}>
          <Thumbnail image={image} />
        </Removable>
      ))}
      {pastes.map((paste) => (
        <Removable key={paste.blob.id} name={paste.name} onRemove={() => remove(paste)}>
          <PasteCard paste={paste} onInsert={(text) => insert(paste, text)} />
        </Removable>
      ))}
      {busy && (
        <div className="grid size-14 shrink-0 place-items-center rounded-lg border text-faint">
          <Spinner />
        </div>
      )}
    </div>
  );
}

function Removable({ name, onRemove, children }: { name: string; onRemove(): void; children: ReactNode }) {
  const t = useStrings(strings);
  return (
    <div className="relative shrink-0">
      {children}
      <IconButton
        icon={X}
        variant="primary"
        label={t.remove(name)}
        className="-top-1.5 -right-1.5 absolute max-h-4.5 max-w-4.5 *:size-3"
        onClick={onRemove}
      />
    </div>
  );
}

export function Refusals({ attaching: { refusals, dismiss } }: { attaching: Attaching }) {
  const t = useStrings(strings);
  if (refusals.length === 0) return null;
  return (
    <div className="flex items-start gap-2 border-b py-1.5 pr-2 pl-3 text-caption">
      <CircleAlert className="mt-1 text-danger" />
      <div role="alert" className="min-w-0 flex-1 py-0.5 wrap-anywhere">
        {refusals.map(({ what, why }) => (
          <p key={what}>
            {what} {why && <KernelText text={why} className="text-soft" />}
          </p>
        ))}
      </div>
      <IconButton small icon={X} label={t.dismiss} onClick={dismiss} />
    </div>
  );
}
