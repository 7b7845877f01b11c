import { ErrorNote, Loading } from "@/components/Status";
import { strings as composerStrings } from "@/features/composer/strings";
import { Monogram } from "@/features/harnesses/Monogram";
import { useHarnesses } from "@/features/harnesses/queries";
import { useStrings } from "@/i18n";
import type { Access } from "@/kernel";
import { changeSetting, useSettings } from "../settings";
import { Select } from "./controls";
import { ModelDefaults } from "./ModelDefaults";
import { Card, Empty, Group, LINE, Row } from "./Row";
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
          {data && installed.length === 0 && <Empty>{t.noHarness}</Empty>}
          {installed.map((harness) => (
            <div key={harness.id} className={LINE}>
              <p className="flex min-w-0 flex-1 items-center gap-3">
                <Monogram large name={harness.name} />
                <span className="truncate">{harness.name}</span>
              </p>
              <ModelDefaults harness={harness} ask />
            </div>
          ))}
        </Card>
      </Group>
    </>
  );
}
