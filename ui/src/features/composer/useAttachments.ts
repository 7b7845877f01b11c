import { useState } from "react";
import { useStrings } from "@/i18n";
import { commands, toReinsError } from "@/kernel";
import { type DraftKey, editDraft } from "./drafts";
import { strings } from "./strings";

/** Checked here too, so that a huge file is not read into memory only to be refused. */
const LARGEST_IMAGE = 25 * 1024 * 1024;

function readBase64(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^[^,]*,?/, ""));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

/** Adds files to a draft as images. One that is refused is named, and the rest of the draft stays. */
export function useAttachments(draft: DraftKey, accepted: boolean) {
  const t = useStrings(strings);
  const [pending, setPending] = useState(0);
  const [refusals, setRefusals] = useState<string[]>([]);
  const refuse = (reason: string) => setRefusals((earlier) => [...new Set([...earlier, reason])]);

  async function attachOne(file: File) {
    if (!accepted) return refuse(t.noImages);
    if (file.size > LARGEST_IMAGE) return refuse(t.imageTooLarge(file.name));
    try {
      const image = await commands.imageAdd(file.name, await readBase64(file));
      editDraft(draft, ({ images }) => ({
        images: [...images.filter(({ blob }) => blob.id !== image.blob.id), image],
      }));
    } catch (error) {
      refuse(`${t.imageRefused(file.name)} ${toReinsError(error).message}`);
    }
  }

  async function attach(files: File[]) {
    setRefusals([]);
    setPending((count) => count + 1);
    for (const file of files) await attachOne(file);
    setPending((count) => count - 1);
  }

  return { attach, busy: pending > 0, refusals, dismiss: () => setRefusals([]) };
}
