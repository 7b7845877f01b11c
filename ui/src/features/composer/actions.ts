import { Bookmark, Square, TextCursorInput } from "lucide-react";
import { contentOf, usePanes } from "@/features/panes/store";
import { commands } from "@/kernel";
import type { Action } from "@/lib/actions";
import { draftOf, focusDraft, isEmpty, toggleAside } from "./drafts";
import { strings } from "./strings";

export const focusedSession = () => contentOf(usePanes.getState(), usePanes.getState().focused).session;

const focusedDraft = () => focusedSession() ?? `pane:${usePanes.getState().focused}`;

export const actions: Action[] = [
  {
    id: "composer.focus",
    label: (locale) => strings[locale].focusComposer,
    icon: TextCursorInput,
    keys: "Mod+L",
    run: () => focusDraft(focusedDraft()),
  },
  {
    id: "composer.set_aside",
    label: (locale) => strings[locale].toggleAside,
    icon: Bookmark,
    keys: "Mod+S",
    enabled() {
      const { prompt, aside } = draftOf(focusedDraft());
      return !isEmpty(prompt) || aside.length > 0;
    },
    run() {
      toggleAside(focusedDraft());
      focusDraft(focusedDraft());
    },
  },
  {
    id: "session.stop",
    label: (locale) => strings[locale].stopTurn,
    icon: Square,
    keys: "Mod+.",
    enabled: () => focusedSession() !== null,
    run: () => commands.sessionStop(focusedSession() ?? ""),
  },
];
