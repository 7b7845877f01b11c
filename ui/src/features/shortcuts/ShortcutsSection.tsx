import { useState } from "react";
import { Button } from "@/components/Button";
import { Field } from "@/components/Field";
import { rank } from "@/features/palette/rank";
import { changeSetting, useSettings } from "@/features/settings/settings";
import { useStrings } from "@/i18n";
import { labelOf } from "./chords";
import { ShortcutRow } from "./ShortcutRow";
import { chordFor, useActions } from "./shortcuts";
import { strings } from "./strings";

export function ShortcutsSection() {
  const t = useStrings(strings);
  const own = useSettings((settings) => settings.shortcuts);
  const [filter, setFilter] = useState("");
  const actions = rank(useActions(), filter, (action) => [
    action.label("en"),
    action.label("zh"),
    action.id,
    labelOf(chordFor(action, own) ?? ""),
  ]);
  const changed = Object.keys(own);

  return (
    <div className="divide-y rounded-xl border bg-inset">
      <div className="flex items-center gap-3 px-4 py-3">
        <Field aria-label={t.filter} placeholder={t.filter} className="flex-1" value={filter} onChange={setFilter} />
        <Button
          disabled={changed.length === 0}
          onClick={() => changed.map((id) => changeSetting("shortcuts", id, null))}
        >
          {t.resetAll}
        </Button>
      </div>
      {actions.map((action) => (
        <ShortcutRow key={action.id} action={action} own={own} />
      ))}
      {actions.length === 0 && <p className="px-4 py-6 text-center text-caption text-faint">{t.nothing}</p>}
    </div>
  );
}
