// Who takes a role: a harness, and one of its models.

import { defaultConfig } from "@/features/composer/config";
import { ModelPicker } from "@/features/composer/ModelPicker";
import { Monogram } from "@/features/harnesses/Monogram";
import { useHarnesses } from "@/features/harnesses/queries";
import { Select, SelectButton } from "@/features/settings/sections/controls";
import { getSettings } from "@/features/settings/settings";
import { useStrings } from "@/i18n";
import { type Access, commands, type HarnessInfo, type RoleDefault, type SessionConfig } from "@/kernel";
import { queryClient } from "@/lib/queryClient";
import { strings } from "./strings";

const WIDEST_FIRST: Access[] = ["full", "edits", "ask", "read-only"];

export const installedHarnesses = async () =>
  (await queryClient.ensureQueryData({ queryKey: ["harnesses"], queryFn: commands.harnessList })).filter(
    ({ installed }) => installed,
  );

/** The role's default, if that harness is installed. */
export function takerOf(role: string, installed: HarnessInfo[]): RoleDefault | undefined {
  const taker = getSettings().collaboration.roles[role];
  return installed.some(({ id }) => id === taker?.harness) ? taker : undefined;
}

/** It gets the most access up to `most` that it can enforce. If there is none, the kernel says why. */
export function childConfig(
  { harness: id, model }: RoleDefault,
  installed: HarnessInfo[],
  most: Access,
): SessionConfig {
  const harness = installed.find((harness) => harness.id === id);
  const levels = WIDEST_FIRST.slice(WIDEST_FIRST.indexOf(most));
  const access = levels.find((level) => harness?.capabilities.access.includes(level)) ?? most;
  const account = harness ? defaultConfig(harness, most).account : null;
  return { harness: id ?? "", account, model, effort: null, access, plan: false };
}

interface TakerProps {
  /** Whose harness and model they are. */
  name: string;
  value: RoleDefault;
  /** What choosing no harness is called, where that may be done. */
  nobody?: string;
  onChange(value: RoleDefault): void;
}

export function Taker({ name, value, nobody, onChange }: TakerProps) {
  const t = useStrings(strings);
  const installed = useHarnesses().data?.filter((harness) => harness.installed) ?? [];
  const choices = [
    ...(nobody ? [{ value: null, label: nobody }] : []),
    ...installed.map(({ id, name }) => ({ value: id, label: name, icon: <Monogram name={name} /> })),
  ];
  return (
    <div className="flex shrink-0 gap-2 *:w-40!">
      <Select<string | null>
        label={t.harnessOf(name)}
        choices={choices}
        value={value.harness}
        onChange={(harness) => harness === value.harness || onChange({ harness, model: null })}
      />
      {value.harness !== null && (
        <ModelPicker
          config={childConfig(value, installed, "ask")}
          cwd={null}
          onChange={({ model }) => onChange({ harness: value.harness, model })}
          trigger={(model) => <SelectButton label={t.modelOf(name)} value={model} />}
        />
      )}
    </div>
  );
}
