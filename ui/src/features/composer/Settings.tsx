import { memo, Suspense } from "react";
import { useHarness, useHarnessOptions } from "@/features/harnesses/queries";
import { Unverified } from "@/features/harnesses/Unverified";
import { AccountPicker } from "@/features/setup/late";
import type { Capabilities, SessionConfig } from "@/kernel";
import { ModelPicker } from "./ModelPicker";
import { AccessPicker, EffortPicker, HarnessPicker, PlanToggle } from "./Pickers";

interface SettingsProps {
  config: SessionConfig;
  cwd: string | null;
  capabilities: Capabilities | undefined;
  /** A session keeps the harness of its first turn. */
  harnessFixed: boolean;
  onChange(config: SessionConfig): void;
}

/** The pickers of the composer's toolbar. Memoised, so that typing does not draw them again. */
export const Settings = memo(({ config, cwd, capabilities, harnessFixed, onChange }: SettingsProps) => {
  const harness = useHarness(config.harness);
  const options = useHarnessOptions(config.harness, cwd, false).data;
  const efforts = options?.models.find(({ id }) => id === (config.model ?? options.default_model))?.efforts ?? [];
  const picker = { config, onChange };
  return (
    <>
      <AccessPicker {...picker} levels={capabilities?.access ?? [config.access]} />
      {(capabilities?.plan_mode || config.plan) && <PlanToggle {...picker} />}
      {harness?.verified === false && <Unverified />}
      <div className="ml-auto flex min-w-0 flex-[1_1_96px] items-center justify-end">
        {!harnessFixed && <HarnessPicker {...picker} />}
        {Boolean(config.account || harness?.accounts?.length) && (
          <Suspense>
            <AccountPicker {...picker} accounts={harness?.accounts ?? []} />
          </Suspense>
        )}
        <ModelPicker {...picker} cwd={cwd} />
        {(efforts.length > 0 || config.effort) && <EffortPicker {...picker} efforts={efforts} />}
      </div>
    </>
  );
});
