import { Plus, X } from "lucide-react";
import { useState } from "react";
import { Button, IconButton } from "@/components/Button";
import { Field } from "@/components/Field";
import { TextBox, TextLine } from "@/components/Form";
import { toastError } from "@/components/Toasts";
import { defaultConfig } from "@/features/composer/config";
import { EMPTY } from "@/features/composer/drafts";
import { knownHarness } from "@/features/harnesses/queries";
import { MOST_PANES } from "@/features/panes/layout";
import { projectAt } from "@/features/panes/store";
import { getSettings } from "@/features/settings/settings";
import { useStrings } from "@/i18n";
import { type CompareRequest, commands, type HarnessInfo, type Session, type SessionConfig } from "@/kernel";
import { showDialog } from "@/lib/dialogs";
import { baseName } from "@/lib/paths";
import { showSideBySide } from "./panes";
import { AccessPicker, HarnessPicker, Making } from "./parts";
import { strings } from "./strings";

const LEAST = 2;

/** What was typed when the dialog was last closed unsent. */
let unsent = "";

export async function askToCompare(cwd: string) {
  try {
    const installed = (await commands.harnessList()).filter((harness) => harness.installed);
    const first = await showDialog<Session | null>((close) => (
      <CompareDialog project={projectAt(cwd)} installed={installed} close={close} />
    ));
    if (!first) return;
    unsent = "";
    showSideBySide((await commands.compareGet(first.id)).entrants.map(({ session }) => session));
  } catch (error) {
    toastError(error);
  }
}

/** With a harness that is not yet among them, if there is one. */
function withAnother(entrants: SessionConfig[], installed: HarnessInfo[]): SessionConfig[] {
  const next = installed.find(({ id }) => entrants.every(({ harness }) => harness !== id)) ?? installed[0];
  return next ? [...entrants, defaultConfig(next, entrants.at(-1)?.access ?? getSettings().defaults.access)] : entrants;
}

interface CompareDialogProps {
  project: string;
  installed: HarnessInfo[];
  close(first: Session | null): void;
}

function CompareDialog({ project, installed, close }: CompareDialogProps) {
  const t = useStrings(strings);
  const [text, setText] = useState(unsent);
  const [check, setCheck] = useState("");
  const [entrants, setEntrants] = useState(() => withAnother(withAnother([], installed), installed));
  const request: CompareRequest = {
    cwd: project,
    entrants: entrants.map((config) => ({ ...config, model: config.model?.trim() || null })),
    prompt: { ...EMPTY, text },
    checks: check.trim() ? [check.trim()] : [],
  };

  function type(typed: string) {
    unsent = typed;
    setText(typed);
  }

  return (
    <Making
      title={t.compareTitle}
      description={t.compareHelp(baseName(project))}
      verb={t.compare}
      project={project}
      open={text.trim() && entrants.length >= LEAST ? (channel) => commands.compareStart(request, channel) : null}
      close={close}
    >
      <TextBox label={t.prompt} value={text} onChange={type} />
      {entrants.map((config, index) => (
        <EntrantRow
          key={index}
          number={index + 1}
          config={config}
          onChange={(changed) => setEntrants(entrants.with(index, changed))}
          onRemove={entrants.length > LEAST ? () => setEntrants(entrants.toSpliced(index, 1)) : undefined}
        />
      ))}
      {installed.length === 0 && <p className="text-caption text-soft">{t.noHarness}</p>}
      {installed.length > 0 && entrants.length < MOST_PANES && (
        <Button variant="ghost" className="self-start" onClick={() => setEntrants(withAnother(entrants, installed))}>
          <Plus className="size-3.5" />
          {t.addEntrant}
        </Button>
      )}
      <TextLine label={t.check} placeholder={t.checkHelp} value={check} onChange={setCheck} />
    </Making>
  );
}

interface EntrantRowProps {
  number: number;
  config: SessionConfig;
  onChange(config: SessionConfig): void;
  onRemove?(): void;
}

function EntrantRow({ number, config, onChange, onRemove }: EntrantRowProps) {
  const t = useStrings(strings);
  function choose(id: string) {
    const harness = knownHarness(id);
    if (harness && id !== config.harness) onChange(defaultConfig(harness, config.access));
  }
  return (
    <div className="grid grid-cols-[11rem_minmax(0,1fr)_9rem_1.75rem] items-center gap-2 *:max-w-full">
      <HarnessPicker label={t.entrant(number)} value={config.harness} onChange={choose} />
      <Field
        aria-label={t.modelOf(number)}
        placeholder={t.defaultModel}
        className="text-caption"
        value={config.model ?? ""}
        onChange={(model) => onChange({ ...config, model })}
      />
      <AccessPicker
        label={t.access}
        harness={config.harness}
        value={config.access}
        onChange={(access) => onChange({ ...config, access })}
      />
      <IconButton icon={X} label={t.removeEntrant(number)} disabled={!onRemove} onClick={onRemove} />
    </div>
  );
}
