import { toastError } from "@/components/Toasts";
import { commands } from "@/kernel";

const MOST_AT_ONCE = 64 << 10;

/** UTF-8, as a string with one character for each byte. */
export const toBytes = (text: string) =>
  Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join("");

/** Calls to the kernel may overtake each other, so only one is under way, and what is typed meanwhile waits. */
export function orderedInput(terminal: string): (bytes: string) => void {
  let waiting = "";
  let sending = false;
  return async (bytes) => {
    waiting += bytes;
    if (sending) return;
    sending = true;
    try {
      while (waiting) {
        const piece = waiting.slice(0, MOST_AT_ONCE);
        waiting = waiting.slice(MOST_AT_ONCE);
        await commands.terminalWrite(terminal, btoa(piece));
      }
    } catch (error) {
      // The end of a command must not run without its start.
      waiting = "";
      toastError(error);
    }
    sending = false;
  };
}
