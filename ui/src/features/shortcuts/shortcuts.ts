import { create } from "zustand";
import { toastError } from "@/components/Toasts";
import { useSettings } from "@/features/settings/settings";
import type { Action } from "@/lib/actions";
import { isForTyping, labelOf, parseChord } from "./chords";

export const useActions = create<Action[]>(() => []);

/** The user's own shortcuts, by action. An empty one takes the default away. */
export type Shortcuts = Partial<Record<string, string>>;

export function chordFor(action: Action, own: Shortcuts): string | null {
  const chord = parseChord(own[action.id] ?? action.keys ?? "");
  return chord && !isForTyping(chord) ? chord : null;
}

/** The actions that have this chord. The user's own choice comes before a default. */
export const actionsOn = (chord: string, own: Shortcuts) =>
  useActions
    .getState()
    .filter((action) => chordFor(action, own) === chord)
    .toSorted((a, b) => Number(b.id in own) - Number(a.id in own));

export const isEnabled = (action: Action) => action.enabled?.() ?? true;

export async function runAction(action: Action) {
  try {
    await action.run();
  } catch (error) {
    toastError(error);
  }
}

/** An action's shortcut as this system writes it, if it has one. */
export function useShortcutLabel(id: string): string | undefined {
  const action = useActions((actions) => actions.find((action) => action.id === id));
  const chord = useSettings((settings) => action && chordFor(action, settings.shortcuts));
  return chord ? labelOf(chord) : undefined;
}
