import clsx from "clsx";
import { RotateCcw } from "lucide-react";
import { type KeyboardEvent, useRef, useState } from "react";
import { Button, IconButton } from "@/components/Button";
import { changeSetting } from "@/features/settings/settings";
import { useLocale, useStrings } from "@/i18n";
import type { Action } from "@/lib/actions";
import { chordsOf, isForTyping, labelOf, parseChord } from "./chords";
import { actionsOn, chordFor, type Shortcuts } from "./shortcuts";
import { strings } from "./strings";

type Step = { at: "rest" } | { at: "recording"; refused?: string } | { at: "conflict"; chord: string };

/** The file holds only what differs from the default. */
const assign = ({ id, keys = "" }: Action, chord: string | null) =>
  changeSetting("shortcuts", id, chord === parseChord(keys) ? null : (chord ?? ""));

export function ShortcutRow({ action, own }: { action: Action; own: Shortcuts }) {
  const t = useStrings(strings);
  const locale = useLocale();
  const button = useRef<HTMLButtonElement>(null);
  const [step, setStep] = useState<Step>({ at: "rest" });
  const recording = step.at === "recording";
  const name = action.label(locale);
  const chord = chordFor(action, own);
  const keys = chord ? labelOf(chord) : t.none;
  const written = own[action.id];
  const rivals = (chord: string | null) => (chord ? actionsOn(chord, own).filter(({ id }) => id !== action.id) : []);

  function rest() {
    setStep({ at: "rest" });
    button.current?.focus();
  }

  function choose(chord: string | null) {
    if (chord && rivals(chord).length > 0) return setStep({ at: "conflict", chord });
    assign(action, chord);
    rest();
  }

  function takeOver(chord: string) {
    for (const rival of rivals(chord)) assign(rival, null);
    assign(action, chord);
    rest();
  }

  function onKeyDown(event: KeyboardEvent) {
    const [pressed] = chordsOf(event.nativeEvent);
    if (step.at === "rest" || !pressed || pressed === "Tab" || pressed === "Shift+Tab") return;
    if (!recording && pressed !== "Escape") return;
    event.preventDefault();
    event.stopPropagation();
    if (pressed === "Escape") rest();
    else if (pressed === "Backspace" || pressed === "Delete") choose(null);
    else if (isForTyping(pressed)) setStep({ at: "recording", refused: pressed });
    else choose(pressed);
  }

  function warning(): string | undefined {
    if (step.at === "recording") return step.refused && t.forTyping(labelOf(step.refused));
    const [rival] = rivals(step.at === "conflict" ? step.chord : chord);
    if (step.at === "conflict") return rival && t.taken(labelOf(step.chord), rival.label(locale));
    if (written && !chord) return t.unusable(written);
    return rival && t.shared(rival.label(locale));
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the keys are those of the buttons inside
    <div data-setting={`shortcut.${action.id}`} className="flex items-center gap-2 px-4 py-2" onKeyDown={onKeyDown}>
      <div className="min-w-0 flex-1">
        <p>{name}</p>
        <p aria-live="polite" className={clsx("text-small", warning() ? "text-warning" : "text-soft")}>
          {warning() ?? (recording && t.how)}
        </p>
        {step.at === "conflict" && (
          <div className="flex gap-2 py-1.5">
            <Button autoFocus onClick={() => takeOver(step.chord)}>
              {t.takeOver}
            </Button>
            <Button variant="ghost" onClick={rest}>
              {t.cancel}
            </Button>
          </div>
        )}
      </div>
      {written !== undefined && (
        <IconButton icon={RotateCcw} label={t.reset(name)} onClick={() => choose(parseChord(action.keys ?? ""))} />
      )}
      <button
        ref={button}
        type="button"
        aria-label={recording ? t.press : t.change(name, keys)}
        data-own-keys={recording ? "all" : undefined}
        className={clsx(
          "h-8 w-48 shrink-0 truncate rounded-lg border bg-card px-3 text-caption",
          recording ? "border-focus text-soft" : "hover:border-line-strong",
          !chord && !recording && "text-faint",
        )}
        onClick={(event) => {
          // WebKit on macOS gives a clicked button no focus.
          event.currentTarget.focus();
          setStep({ at: "recording" });
        }}
        onBlur={() => setStep((step) => (step.at === "recording" ? { at: "rest" } : step))}
      >
        {recording ? t.press : keys}
      </button>
    </div>
  );
}
