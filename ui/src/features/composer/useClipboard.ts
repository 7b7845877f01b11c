import { type ClipboardEvent, type KeyboardEvent, useRef } from "react";
import { host } from "@/kernel";
import { shown, type Words, withoutQuotes, written } from "./content";
import type { DraftKey } from "./drafts";
import type { Attaching } from "./useAttachments";
import type { EditorState } from "./useEditor";

const LONG_PASTE_BYTES = 32 * 1024;

const isLong = (text: string) => text.length >= LONG_PASTE_BYTES || new Blob([text]).size >= LONG_PASTE_BYTES;

/** The clipboard gets chips written out. Pasting those same words in a composer makes chips of them again. */
let lastCopied: { draft: DraftKey; words: Words } | null = null;

/** WebKitGTK leaves a copied picture out of the paste event. */
async function clipboardImages(): Promise<File[]> {
  const items = await navigator.clipboard.read();
  const pictures = items.filter(({ types }) => types.includes("image/png"));
  return Promise.all(pictures.map(async (item) => new File([await item.getType("image/png")], "image.png")));
}

export function useClipboard(draft: DraftKey, editor: EditorState, attaching: Attaching) {
  /** A paste event does not say which keys are down. */
  const asText = useRef(false);

  function copy(event: ClipboardEvent): boolean {
    const words = written(editor.selectedContent());
    if (words.chips.length === 0) return false;
    event.preventDefault();
    event.clipboardData.setData("text/plain", words.text);
    lastCopied = { draft, words };
    return true;
  }

  function onPaste(event: ClipboardEvent) {
    const { files, types } = event.clipboardData;
    const text = event.clipboardData.getData("text/plain");
    const keepsText = asText.current;
    asText.current = false;
    // Office programs add a picture of the text that was copied.
    if (files.length > 0 && !(text && types.includes("text/html"))) attaching.addFiles([...files]);
    else if (!text && host.desktop) clipboardImages().then(attaching.addFiles, () => {});
    else if (keepsText) return;
    else if (text.replaceAll("\r\n", "\n") === lastCopied?.words.text) {
      const { words } = lastCopied;
      editor.replace(editor.selected(), shown(lastCopied.draft === draft ? words : withoutQuotes(words)));
    } else if (isLong(text)) attaching.addPaste(text);
    else return;
    event.preventDefault();
  }

  return {
    noteKey(event: KeyboardEvent) {
      asText.current = event.shiftKey && (event.ctrlKey || event.metaKey);
    },
    fieldProps: {
      onPaste,
      onCopy: copy,
      onCut: (event: ClipboardEvent) => copy(event) && editor.replace(editor.selected(), { text: "", chips: [] }),
      onKeyUp() {
        asText.current = false;
      },
    },
  };
}
