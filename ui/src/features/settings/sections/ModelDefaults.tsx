import { defaultConfig } from "@/features/composer/config";
import { ModelPicker } from "@/features/composer/ModelPicker";
import { strings as composerStrings } from "@/features/composer/strings";
import { useHarnessOptions } from "@/features/harnesses/queries";
import { useStrings } from "@/i18n";
import type { HarnessInfo, SessionConfig } from "@/kernel";
import { changeSetting, useSettings } from "../settings";
import { Select, SelectButton } from "./controls";
import { strings } from "./strings";

/** The model and effort that a harness's new sessions start with. With `ask`, it may be started to name them. */
export function ModelDefaults({ harness, ask }: { harness: HarnessInfo; ask: boolean }) {
  const t = useStrings(strings);
  const { defaultEffort, effortName } = useStrings(composerStrings);
  const { id, name } = harness;
  const settings = useSettings((settings) => settings);
  const config = defaultConfig(harness, "ask", settings);
  const options = useHarnessOptions(id, null, ask).data;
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
    <div className="flex flex-wrap gap-2">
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
  );
}
