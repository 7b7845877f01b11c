import { useKernelWords } from "@/i18n/kernel";
import type { Notice } from "@/kernel";

/** The text of the others is a name, a path, or what a model or a program wrote. */
const EXPLAINED: Notice[] = ["retry", "thread_replaced", "hook_refused", "hook_failed", "warning"];

/** Gives a notice's text in the user's language, where the kernel may have worded it. */
export function useNoticeWords() {
  const kernelWords = useKernelWords();
  return (notice: Notice, text: string) => (EXPLAINED.includes(notice) ? kernelWords(text) : text);
}
