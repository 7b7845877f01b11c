import { useState } from "react";
import { useStrings } from "@/i18n";
import { type Blob, commands, toReinsError } from "@/kernel";
import { type DraftKey, editDraft } from "./drafts";
import { strings } from "./strings";

/** Checked here too, so that a huge file is not read into memory only to be refused. */
const LARGEST_IMAGE = 25_000_000;

export type Attaching = ReturnType<typeof useAttachments>;

function readBase64(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^[^,]*,?/, ""));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

const withOnce = <T extends { blob: Blob }>(all: T[], added: T) => [
  ...all.filter(({ blob }) => blob.id !== added.blob.id),
  added,
];

export interface Refusal {
  what: string;
  /** In the kernel's words. */
  why?: string;
}

/** Adds images and long pastes to a draft. One that is refused is named, and the rest of the draft stays. */
export function useAttachments(draft: DraftKey, takesImages: boolean) {
  const t = useStrings(strings);
  const [pending, setPending] = useState(0);
  const [refusals, setRefusals] = useState<Refusal[]>([]);
  const refuse = (what: string, cause?: unknown) =>
    setRefusals((earlier) => [
      ...earlier.filter((refusal) => refusal.what !== what),
      { what, why: cause ? toReinsError(cause).message : undefined },
    ]);

  async function addFile(file: File) {
    if (!takesImages) return refuse(t.noImages(file.name));
    if (file.type && !file.type.startsWith("image/")) return refuse(t.notAnImage(file.name));
    if (file.size > LARGEST_IMAGE) return refuse(t.imageTooLarge(file.name));
    try {
      const image = await commands.imageAdd(file.name, await readBase64(file));
      editDraft(draft, ({ images }) => ({ images: withOnce(images, image) }));
    } catch (error) {
      refuse(t.imageRefused(file.name), error);
    }
  }

  async function whileBusy(work: () => Promise<void>) {
    setRefusals([]);
    setPending((count) => count + 1);
    await work();
    setPending((count) => count - 1);
  }

  return {
    busy: pending > 0,
    refusals,
    dismiss: () => setRefusals([]),
    addFiles: (files: File[]) =>
      whileBusy(async () => {
        for (const file of files) await addFile(file);
      }),
    addPaste: (text: string) =>
      whileBusy(() =>
        commands.pasteAdd(text).then(
          (paste) => editDraft(draft, ({ pastes }) => ({ pastes: withOnce(pastes, paste) })),
          (error) => refuse(t.pasteRefused, error),
        ),
      ),
  };
}
