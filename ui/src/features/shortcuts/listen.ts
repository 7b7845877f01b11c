import { toastError } from "@/components/Toasts";
import { closeOverlay, useOverlay } from "@/features/palette/overlays";
import { getSettings } from "@/features/settings/settings";
import { useDialogs } from "@/lib/dialogs";
import { launched } from "@/lib/launch";
import { chordsOf, isForShell, MAC } from "./chords";
import { actionsOn, isEnabled, runAction, useActions } from "./shortcuts";

/** The actions are loaded after the first frame. A shortcut that is pressed sooner waits for them. */
let loading: Promise<void> | undefined;

async function loadActions() {
  useActions.setState((await import("./registry")).everyAction, true);
  loading = undefined;
}

/** A terminal keeps the shell's keys. Adding Shift reaches the actions that have them. */
function inTerminal(chords: string[]): string[] {
  const ours = chords.filter((chord) => !isForShell(chord));
  return MAC ? ours : [...ours, ...ours.map((chord) => chord.replace(/^Mod\+Shift\+/, "Mod+"))];
}

async function onKey(event: KeyboardEvent) {
  const within = (selector: string) => event.target instanceof Element && event.target.closest(selector);
  // Plain typing, which is nearly every key, costs nothing more.
  if (!(event.ctrlKey || event.metaKey || event.altKey || /^F\d/.test(event.key))) return;
  // An element names the key that it handles itself, or takes them all.
  if (within(`[data-own-keys="all"], [data-own-keys="${CSS.escape(event.key)}"]`)) return;
  if (loading) await loading;
  const boundTo = (chords: string[]) => chords.flatMap((chord) => actionsOn(chord, getSettings().shortcuts));
  const chords = chordsOf(event);
  const bound = boundTo(chords);
  const insistent = bound.filter(({ overTerminals }) => overTerminals && within(overTerminals));
  const action = (within(".xterm") ? [...insistent, ...boundTo(inTerminal(chords.slice(0, 1)))] : bound).find(
    isEnabled,
  );
  if (!action) return;
  event.preventDefault();
  event.stopPropagation();
  if (event.repeat) return;

  const overlay = useOverlay.getState();
  if (overlay) await closeOverlay();
  if (overlay?.action !== action.id && useDialogs.getState().waiting.length === 0) runAction(action);
}

export function listenForShortcuts() {
  loading = launched.then(loadActions).catch(toastError);
  // In the capture phase, since editors and terminals stop the keys that they get.
  addEventListener("keydown", onKey, true);
}
