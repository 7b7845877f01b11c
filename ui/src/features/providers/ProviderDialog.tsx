import { useId, useState } from "react";
import { Button } from "@/components/Button";
import { Dialog } from "@/components/Dialog";
import { Field } from "@/components/Field";
import { Labelled, Options } from "@/components/Form";
import { ErrorNote, Spinner } from "@/components/Status";
import { getSettings } from "@/features/settings/settings";
import { useStrings } from "@/i18n";
import { commands, type KeyChoice, type ProviderInfo, type ProviderPreset, type ProviderProtocol } from "@/kernel";
import { startTest, useKeyringProblem } from "./queries";
import { PROTOCOLS, strings } from "./strings";

/** What the form starts from. With `old`, it replaces that provider. */
export interface Subject {
  preset?: ProviderPreset;
  old?: ProviderInfo;
}

type KeyPlace = Exclude<KeyChoice["source"], "unchanged">;

const CODE = "w-full font-mono text-caption placeholder:font-sans";

export function ProviderDialog({ preset, old, taken, onClose }: Subject & { taken: string[]; onClose(): void }) {
  const t = useStrings(strings);
  const id = useId();
  const noKeyring = Boolean(useKeyringProblem().data);
  const [name, setName] = useState(old?.name ?? freeName(preset?.id ?? "", taken));
  const [url, setUrl] = useState((old ?? preset)?.base_url ?? "");
  const [chosenProtocol, setProtocol] = useState((old ?? preset)?.protocol);
  const [chosenPlace, setPlace] = useState<KeyPlace | undefined>(old?.key.source);
  const [key, setKey] = useState("");
  const [variable, setVariable] = useState(
    old?.key.source === "environment" ? old.key.variable : (preset?.key_env ?? ""),
  );
  const [models, setModels] = useState((old && getSettings().provider[old.name]?.models.join(", ")) ?? "");
  // Not a mutation of the query client, whose cache would hold on to the key.
  const [attempt, setAttempt] = useState<{ pending?: true; error?: unknown }>({});

  const protocol = chosenProtocol ?? protocolShownBy(url);
  const place = chosenPlace ?? (preset?.key_env === null ? "none" : noKeyring ? "environment" : "keyring");
  const keepsKey = old?.key.source === "keyring";
  const choices: Record<KeyPlace, KeyChoice | false> = {
    none: { source: "none" },
    keyring: key.trim() ? { source: "keyring", key } : keepsKey && { source: "unchanged" },
    environment: variable.trim() !== "" && { source: "environment", variable },
  };
  const choice = name.trim() !== "" && url.trim() !== "" && !attempt.pending && choices[place];

  async function submit() {
    if (!choice) return;
    setAttempt({ pending: true });
    const draft = {
      name,
      preset: preset?.id ?? null,
      // What is the preset's own is left out, so that it follows the preset.
      protocol: protocol === preset?.protocol ? null : protocol,
      base_url: url === preset?.base_url ? null : url,
      key: choice,
      models: models.split(/[,，、]/),
    };
    try {
      startTest((await commands.providerAdd(draft, old !== undefined)).name);
      onClose();
    } catch (error) {
      setAttempt({ error });
    }
  }

  const field = (part: string, value: string, onChange: (value: string) => void) => ({
    id: `${id}-${part}`,
    className: CODE,
    value,
    onChange,
    onEnter: submit,
  });
  // At a vendor's own address, its usual variable is read when no other key is given.
  const needsKey = Boolean(preset?.key_env) && url === preset?.base_url;
  // A preset fills in all but the key. Once the user chooses its place, the focus stays with that choice.
  const awaitsKey = preset !== undefined && chosenPlace === undefined;
  const { none, ...withKey } = t.keyChoices;
  return (
    <Dialog
      title={old ? t.edit(old.name) : preset ? t.addNamed(preset.name) : t.addOther}
      onClose={onClose}
      footer={
        <>
          <Button onClick={onClose}>{t.cancel}</Button>
          <Button variant="primary" disabled={!choice} onClick={submit}>
            {attempt.pending && <Spinner />}
            {old ? t.save : t.add}
          </Button>
        </>
      }
    >
      {!old && (
        <Labelled label={t.name} field={`${id}-name`}>
          <Field {...field("name", name, setName)} />
        </Labelled>
      )}
      <Labelled label={t.baseUrl} field={`${id}-url`}>
        <Field {...field("url", url, setUrl)} placeholder="https://api.example.com/v1" />
      </Labelled>
      <Options<ProviderProtocol> label={t.protocol} names={PROTOCOLS} value={protocol} onChange={setProtocol} />
      <Options<KeyPlace>
        label={t.key}
        names={needsKey ? withKey : { ...withKey, none }}
        off={noKeyring ? "keyring" : undefined}
        value={place}
        onChange={setPlace}
      >
        {place === "keyring" && (
          <Field
            {...field("key", key, setKey)}
            type="password"
            autoFocus={awaitsKey}
            aria-label={t.keyField}
            placeholder={keepsKey ? t.keyKept : undefined}
          />
        )}
        {place === "environment" && (
          <Field
            {...field("variable", variable, setVariable)}
            autoFocus={awaitsKey}
            aria-label={t.variableField}
            placeholder={t.variableExample}
          />
        )}
        {place !== "none" && (
          <p className="text-small text-soft">
            {noKeyring && t.noKeyring} {place === "environment" ? t.variableHelp : !noKeyring && t.keyringHelp}
          </p>
        )}
      </Options>
      <Labelled label={t.models} field={`${id}-models`}>
        <Field {...field("models", models, setModels)} />
        <p className="text-small text-soft">{t.modelsHelp}</p>
      </Labelled>
      {"error" in attempt && <ErrorNote error={attempt.error} />}
    </Dialog>
  );
}

function freeName(wanted: string, taken: string[]) {
  let name = wanted;
  for (let count = 2; taken.includes(name); count++) name = `${wanted}-${count}`;
  return name;
}

/** Vendors' examples show a request's whole URL, and the kernel cuts its ending off. */
const protocolShownBy = (url: string): ProviderProtocol =>
  /\/messages\/?\s*$/.test(url) ? "anthropic" : /\/responses\/?\s*$/.test(url) ? "responses" : "openai";
