import { AddAgent } from "@/features/harnesses/AddAgent";
import { HarnessList } from "@/features/harnesses/HarnessList";
import { useHarnesses } from "@/features/harnesses/queries";
import { strings as harnessStrings } from "@/features/harnesses/strings";
import { useStrings } from "@/i18n";
import { saveSetting, useSettings } from "../settings";
import { TextSetting } from "./controls";
import { Card, Group, LINE } from "./Row";
import { strings } from "./strings";

export function Harnesses() {
  const t = useStrings(strings);
  const { explanation } = useStrings(harnessStrings);
  const chosen = useSettings((settings) => settings.harness);
  const builtIn = useHarnesses().data?.filter((harness) => harness.verified);
  return (
    <>
      <p className="-mt-4 text-caption text-soft">{explanation}</p>
      <HarnessList />
      <Group id="agent">
        <AddAgent />
      </Group>
      <Group id="paths">
        {builtIn && (
          <Card>
            {builtIn.map(({ id, name, path }) => (
              <div key={id} className={LINE}>
                <p className="min-w-0 flex-1 truncate">{name}</p>
                <TextSetting
                  label={t.pathOf(name)}
                  value={chosen[id]?.path ?? null}
                  placeholder={path ?? t.automatic}
                  save={(path) => saveSetting("harness", id, "path", path)}
                />
              </div>
            ))}
          </Card>
        )}
      </Group>
    </>
  );
}
