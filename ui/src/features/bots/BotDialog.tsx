import { useId, useState } from "react";
import { Button } from "@/components/Button";
import { Dialog } from "@/components/Dialog";
import { Field } from "@/components/Field";
import { Labelled, Options } from "@/components/Form";
import { ErrorNote, Spinner } from "@/components/Status";
import { toastError } from "@/components/Toasts";
import { useHarnessChoices } from "@/features/composer/Pickers";
import { strings as composerStrings } from "@/features/composer/strings";
import { ProjectPicker } from "@/features/projects/ProjectPicker";
import { useProjects } from "@/features/projects/queries";
import { askForTrust } from "@/features/projects/trust";
import { useKeyringProblem } from "@/features/providers/queries";
import { Select } from "@/features/settings/sections/controls";
import { ChoiceRow } from "@/features/workflows/InputFields";
import { useStrings } from "@/i18n";
import type { Access, BotInfo, BotService, BotSettings, ChatPolicy } from "@/kernel";
import { changeBot } from "./queries";
import { strings } from "./strings";

const LEVELS: Access[] = ["read-only", "ask", "edits", "full"];
const CODE = "w-full font-mono text-caption placeholder:font-sans";

const BLANK: BotSettings = {
  service: "feishu",
  app_id: "",
  secret_env: null,
  base_url: null,
  token_url: null,
  project: "",
  harness: "",
  access: "ask",
  private: "allow-list",
  groups: "allow-list",
  enabled: true,
};

type Place = "keyring" | "environment";

export function BotDialog({ old, onClose }: { old?: BotInfo; onClose(): void }) {
  const t = useStrings(strings);
  const { levels } = useStrings(composerStrings);
  const id = useId();
  const noKeyring = Boolean(useKeyringProblem().data);
  const harnesses = useHarnessChoices();
  const latestProject = useProjects().data?.[0]?.path;
  const [name, setName] = useState(old?.name ?? "");
  const [draft, setDraft] = useState(old?.settings ?? BLANK);
  const [secret, setSecret] = useState("");
  const keepsSecret = old?.settings.secret_env === null;
  const [chosenPlace, setPlace] = useState<Place | undefined>(old && (keepsSecret ? "keyring" : "environment"));
  // Not a mutation of the query client, whose cache would hold on to the secret.
  const [attempt, setAttempt] = useState<{ pending?: true; error?: unknown }>({});

  const set = (change: Partial<BotSettings>) => setDraft({ ...draft, ...change });
  const place = chosenPlace ?? (noKeyring ? "environment" : "keyring");
  const settings: BotSettings = {
    ...draft,
    project: draft.project || latestProject || "",
    harness: draft.harness || harnesses[0]?.value || "",
    secret_env: place === "environment" ? (draft.secret_env ?? "") : null,
    base_url: draft.base_url?.trim() || null,
    token_url: (draft.service === "qq" && draft.token_url?.trim()) || null,
  };
  const hasSecret = place === "environment" ? Boolean(settings.secret_env?.trim()) : keepsSecret || secret !== "";
  const needed = [name, settings.app_id, settings.project, settings.harness];
  const ready = hasSecret && needed.every((text) => text.trim() !== "") && !attempt.pending;

  async function submit() {
    if (!ready) return;
    setAttempt({ pending: true });
    try {
      const given = place === "keyring" && secret !== "" ? secret : null;
      await changeBot(name, { type: "save", settings, secret: given, replace: old !== undefined });
    } catch (error) {
      return setAttempt({ error });
    }
    onClose();
    // Nobody can give trust from a chat.
    askForTrust(settings.project).catch(toastError);
  }

  const field = (part: string, value: string | null, onChange: (value: string) => void) => ({
    id: `${id}-${part}`,
    className: CODE,
    value: value ?? "",
    onChange,
    onEnter: submit,
  });
  const footer = (
    <>
      <Button onClick={onClose}>{t.cancel}</Button>
      <Button variant="primary" disabled={!ready} onClick={submit}>
        {attempt.pending && <Spinner />}
        {t.save}
      </Button>
    </>
  );
  return (
    <Dialog title={old ? t.edit(old.name) : t.add} footer={footer} onClose={onClose}>
      <div className="grid auto-cols-fr grid-flow-col gap-3">
        {!old && (
          <Labelled label={t.name} field={`${id}-name`}>
            <Field {...field("name", name, setName)} />
          </Labelled>
        )}
        <Labelled label={t.appId} field={`${id}-app`}>
          <Field {...field("app", draft.app_id, (app_id) => set({ app_id }))} />
        </Labelled>
      </div>
      <Options<BotService>
        label={t.service}
        names={t.services}
        value={draft.service}
        onChange={(service) => set({ service })}
      />
      <Options<Place>
        label={t.secret}
        names={t.places}
        off={noKeyring ? "keyring" : undefined}
        value={place}
        onChange={setPlace}
      >
        {place === "keyring" ? (
          <Field
            {...field("secret", secret, setSecret)}
            type="password"
            aria-label={t.secretField}
            placeholder={keepsSecret ? t.secretKept : undefined}
          />
        ) : (
          <Field
            {...field("variable", draft.secret_env, (secret_env) => set({ secret_env }))}
            aria-label={t.variableField}
            placeholder={t.variableField}
          />
        )}
        {noKeyring && <p className="text-small text-soft">{t.noKeyring}</p>}
      </Options>
      <ChoiceRow label={t.project}>
        <ProjectPicker cwd={settings.project || null} onChange={(project) => set({ project })} />
      </ChoiceRow>
      <ChoiceRow label={t.harness}>
        <Select
          label={t.harness}
          choices={harnesses}
          value={settings.harness || t.choose}
          onChange={(harness) => set({ harness })}
        />
      </ChoiceRow>
      <ChoiceRow label={t.access}>
        <Select
          label={t.access}
          choices={LEVELS.map((value) => ({ value, label: levels[value].name, description: levels[value].help }))}
          value={draft.access}
          onChange={(access) => set({ access })}
        />
      </ChoiceRow>
      {(["private", "groups"] as const).map((kind) => (
        <Options<ChatPolicy>
          key={kind}
          label={t[kind]}
          names={t.policies}
          value={draft[kind]}
          onChange={(policy) => set({ [kind]: policy })}
        />
      ))}
      {[draft.private, draft.groups].includes("open") && <p className="text-small text-soft">{t.openHelp}</p>}
      <details className="text-caption">
        <summary className="cursor-default rounded-md text-soft hover:text-ink">{t.addresses}</summary>
        <div className="mt-2 flex flex-col gap-3">
          <Labelled label={t.baseUrl} field={`${id}-base`}>
            <Field {...field("base", draft.base_url, (base_url) => set({ base_url }))} placeholder={t.ownAddress} />
          </Labelled>
          {draft.service === "qq" && (
            <Labelled label={t.tokenUrl} field={`${id}-token`}>
              <Field
                {...field("token", draft.token_url, (token_url) => set({ token_url }))}
                placeholder={t.ownAddress}
              />
            </Labelled>
          )}
        </div>
      </details>
      {"error" in attempt && <ErrorNote error={attempt.error} />}
    </Dialog>
  );
}
