import { ErrorNote, Loading } from "@/components/Status";
import { defaultConfig } from "@/features/composer/config";
import { ModelPicker } from "@/features/composer/ModelPicker";
import { strings as composerStrings } from "@/features/composer/strings";
import { Monogram } from "@/features/harnesses/Monogram";
import { useHarnesses, useHarnessOptions } from "@/features/harnesses/queries";
import { useStrings } from "@/i18n";
import type { Access, HarnessInfo, SessionConfig } from "@/kernel";
import { changeSetting, useSettings } from "../settings";
import { Select, SelectButton } from "./controls";
import { Card, Group, LINE, Row } from "./Row";
import { strings } from "./strings";

const LEVELS: Access[] = ["read-only", "ask", "edits", "full"];

export function Defaults() {
  const t = useStrings(strings);
  const { levels } = useStrings(composerStrings);
  const { harness, access } = useSettings((settings) => settings.defaults);
  const { data, error, refetch } = useHarnesses();
  const installed = data?.filter((harness) => harness.installed) ?? [];
  const harnesses = [
    { value: null, label: t.automatic },
    ...installed.map(({ id, name }) => ({ value: id, label: name, icon: <Monogram name={name} /> })),
  ];
  const accesses = LEVELS.map((value) => ({ value, label: levels[value].name, description: levels[value].help }));

  return (
    <>
      <Card>
        <Row id="harness">
          {(label) => (
            <Select<string | null>
              label={label}
              choices={harnesses}
              value={harness}
              onChange={(id) => changeSetting("defaults", "harness", id)}
            />
          )}
        </Row>
        <Row id="access">
          {(label) => (
            <Select
              label={label}
              choices={accesses}
              value={access}
              onChange={(level) => changeSetting("defaults", "access", level)}
            />
          )}
        </Row>
      </Card>
      <Group id="models">
        <Card>
          {!data &&
            (error ? <ErrorNote error={error} onRetry={refetch} className="p-4" /> : <Loading className="p-4" />)}
          {data && installed.length === 0 && <p className="p-4 text-caption text-soft">{t.noHarness}</p>}
          {installed.map((harness) => (
            <HarnessDefaults key={harness.id} harness={harness} />
          ))}
        </Card>
      </Group>
    </>
  );
}

function HarnessDefaults({ harness }: { harness: HarnessInfo }) {
  const t = useStrings(strings);
  const { defaultEffort, effortName } = useStrings(composerStrings);
  const { id, name } = harness;
  const settings = useSettings((settings) => settings);
  const config = defaultConfig(harness, settings.defaults.access, settings);
  const options = useHarnessOptions(id, null, true).data;
  const efforts = options?.models.find((model) => model.id === (config.model ?? options.default_model))?.efforts ?? [];
  const choices = [...new Set([null, ...efforts, config.effort])].map((value) => ({
    value,
    label: value === null ? defaultEffort : effortName(value),
  }));

  function change(next: SessionConfig) {
    for (const key of ["model", "effort"] as const) {
      if (next[key] !== config[key]) changeSetting("harness", id, key, next[key]);
    }
  }

  return (
    <div className={LINE}>
      <p className="flex min-w-0 flex-1 items-center gap-3">
        <Monogram large name={name} />
        <span className="truncate">{name}</span>
      </p>
      <div className="flex gap-2">
        <ModelPicker
          config={config}
          cwd={null}
          onChange={change}
          trigger={(model) => <SelectButton label={t.modelOf(name)} value={model} />}
        />
        {choices.length > 1 && (
          <Select
            label={t.effortOf(name)}
            choices={choices}
            value={config.effort}
            onChange={(effort) => change({ ...config, effort })}
          />
        )}
      </div>
    </div>
  );
}
