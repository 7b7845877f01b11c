import { ImagePlus, X } from "lucide-react";
import { useRef } from "react";
import { IconButton } from "@/components/Button";
import { Spinner } from "@/components/Status";
import { Thumbnail } from "@/components/Thumbnail";
import { useStrings } from "@/i18n";
import type { Image } from "@/kernel";
import { strings } from "./strings";

interface AttachmentsProps {
  images: Image[];
  busy: boolean;
  onRemove(image: Image): void;
}

export function Attachments({ images, busy, onRemove }: AttachmentsProps) {
  const t = useStrings(strings);
  if (images.length === 0 && !busy) return null;
  return (
    <div className="flex gap-2 overflow-x-auto px-3 pt-3">
      {images.map((image) => (
        <div key={image.blob.id} className="relative">
          <Thumbnail image={image} />
          <IconButton
            icon={X}
            variant="primary"
            label={t.removeImage(image.name)}
            className="-top-1.5 -right-1.5 absolute max-h-4.5 max-w-4.5 *:size-3"
            onClick={() => onRemove(image)}
          />
        </div>
      ))}
      {busy && (
        <div className="grid size-14 shrink-0 place-items-center rounded-lg border text-faint">
          <Spinner />
        </div>
      )}
    </div>
  );
}

export function AttachButton({ onPick }: { onPick(files: File[]): void }) {
  const t = useStrings(strings);
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <IconButton icon={ImagePlus} label={t.attach} onClick={() => input.current?.click()} />
      <input
        ref={input}
        hidden
        multiple
        type="file"
        accept="image/png,image/jpeg,image/gif,image/webp"
        onChange={({ target }) => {
          onPick([...(target.files ?? [])]);
          // Otherwise picking the same file again is no change.
          target.value = "";
        }}
      />
    </>
  );
}
