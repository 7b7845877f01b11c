import { create } from "zustand";
import { addChip } from "@/features/composer/drafts";
import { focusedDraft } from "@/features/panel/owner";
import { useLocale } from "@/i18n";
import { strings } from "./strings";

/** The terminal in view in which text was selected last. */
export const useSelected = create<{ getSelection(): string; clearSelection(): void } | null>(() => null);

export function sendSelection() {
  const terminal = useSelected.getState();
  const text = terminal?.getSelection().replace(/^\n+/, "").trimEnd();
  if (!terminal || !text) return;
  // Longer than any run of backticks inside, so that the output cannot end its own block.
  const fence = "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), 3));
  terminal.clearSelection();
  addChip(focusedDraft(), {
    text: `${fence}\n${text}\n${fence}`,
    label: strings[useLocale.getState()].chip(text.split("\n").length),
    source: { type: "terminal" },
  });
}
