import { Plus } from "lucide-react";
import { type Dispatch, type SetStateAction, useId } from "react";
import { Button } from "@/components/Button";
import { Field } from "@/components/Field";
import { Fold } from "@/components/Fold";
import { useLocale, useStrings } from "@/i18n";
import type { SkinFace, SkinManifest, SkinMode, SkinVariant } from "@/kernel";
import { descriptionOf, nameOf } from "../names";
import { AllColours, MainColours } from "./ColourControls";
import { ModeSwitch } from "./ModeSwitch";
import { PictureControls } from "./PictureControls";
import { strings } from "./strings";
import { counterpartOf, otherMode } from "./variants";

interface ControlsProps {
  draft: SkinManifest;
  /** How the variant that is being edited looks, once that is known. */
  face?: SkinFace | null;
  mode: SkinMode;
  /** The tokens that the user has set one by one, which a main colour leaves alone. */
  pinned: Record<SkinMode, Set<string>>;
  onMode(mode: SkinMode): void;
  onChange: Dispatch<SetStateAction<SkinManifest>>;
}

export function Controls({ draft, face, mode, pinned, onMode, onChange }: ControlsProps) {
  const t = useStrings(strings);
  const locale = useLocale();
  const [variant, other] = [draft[mode], draft[otherMode(mode)]];
  const change = (fields: Partial<SkinManifest>) => onChange((now) => ({ ...now, ...fields }));
  const edit = (edited: (variant: SkinVariant) => SkinVariant) =>
    onChange((now) => ({ ...now, [mode]: now[mode] && edited(now[mode]) }));
  const colours = variant && face && { variant, look: face.look, pinned: pinned[mode], edit };

  return (
    <div className="-mr-3 -ml-px flex w-83 shrink-0 flex-col gap-4 overflow-y-auto pr-3 pl-px text-caption *:shrink-0">
      <TextField
        label={t.name}
        value={nameOf(draft, locale)}
        problem={draft.name.trim() === "" && t.nameNeeded}
        onChange={(name) => change({ name, name_zh: null })}
      />
      <div className="flex items-center justify-between">
        <ModeSwitch mode={mode} onMode={onMode} />
        {variant && other && (
          <Button variant="ghost" onClick={() => change({ [mode]: null })}>
            {t.variant.remove}
          </Button>
        )}
      </div>
      {!variant && other && (
        <div className="flex flex-col items-center gap-3 rounded-xl border border-dashed p-6 text-center text-soft">
          <p>{t.variant.missing}</p>
          <Button onClick={() => change({ [mode]: counterpartOf(other) })}>
            <Plus />
            {t.variant.add}
          </Button>
        </div>
      )}
      {colours && <MainColours {...colours} />}
      {colours && <PictureControls background={variant.background} thumbnail={face.picture?.thumbnail} edit={edit} />}
      <Fold title={t.advanced}>
        <TextField
          label={t.description}
          value={descriptionOf(draft, locale) ?? ""}
          onChange={(text) => change({ description: text || null, description_zh: null })}
        />
        <TextField label={t.author} value={draft.author ?? ""} onChange={(text) => change({ author: text || null })} />
        {colours && <AllColours {...colours} />}
      </Fold>
    </div>
  );
}

interface TextFieldProps {
  label: string;
  value: string;
  problem?: string | false;
  onChange(value: string): void;
}

function TextField({ label, value, problem, onChange }: TextFieldProps) {
  const id = useId();
  return (
    <div className="flex flex-col gap-1.5">
      <label htmlFor={id} className="font-medium">
        {label}
      </label>
      <Field
        id={id}
        aria-invalid={Boolean(problem)}
        className="aria-invalid:border-danger"
        value={value}
        onChange={onChange}
      />
      {problem && (
        <p role="alert" className="text-danger text-small">
          {problem}
        </p>
      )}
    </div>
  );
}
