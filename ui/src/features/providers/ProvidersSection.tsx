import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Badge, ErrorNote, Loading } from "@/components/Status";
import { Monogram } from "@/features/harnesses/Monogram";
import { Card, Empty, Group } from "@/features/settings/sections/Row";
import { useStrings } from "@/i18n";
import { ProviderDialog, type Subject } from "./ProviderDialog";
import { ProviderRow } from "./ProviderRow";
import { useProviders } from "./queries";
import { Roles } from "./Roles";
import { strings } from "./strings";

export function ProvidersSection() {
  const t = useStrings(strings);
  const { data, error, refetch } = useProviders();
  const [subject, setSubject] = useState<Subject | null>(null);
  return (
    <>
      <p className="-mt-4 text-caption text-soft">{t.explanation}</p>
      <Group id="providers">
        <Card>
          {error && <ErrorNote error={error} onRetry={refetch} className="p-4" />}
          {!data && !error && <Loading className="p-4" />}
          {data?.providers.length === 0 && <Empty>{t.noneYet}</Empty>}
          {data && data.providers.length > 0 && (
            <ul className="divide-y">
              {data.providers.map((provider) => (
                <ProviderRow
                  key={provider.name}
                  provider={provider}
                  isMain={data.main?.startsWith(`${provider.name}/`) ?? false}
                  onEdit={() =>
                    setSubject({ old: provider, preset: data.presets.find(({ id }) => id === provider.preset) })
                  }
                />
              ))}
            </ul>
          )}
        </Card>
      </Group>
      {data && data.providers.length > 0 && <Roles list={data} />}
      <Group id="provider_add">
        <ul className="grid grid-cols-[repeat(auto-fill,minmax(12em,1fr))] gap-1.5 text-caption">
          {data?.presets.map((preset) => (
            <Tile key={preset.id} onClick={() => setSubject({ preset })}>
              <Monogram name={preset.name.replace(".", "")} />
              <span className="min-w-0 flex-1 truncate">{preset.name}</span>
              {preset.key_env === null && <Badge>{t.local}</Badge>}
            </Tile>
          ))}
          <Tile onClick={() => setSubject({})}>
            <Plus className="mx-px text-soft" />
            {t.other}
          </Tile>
        </ul>
      </Group>
      {subject && (
        <ProviderDialog
          {...subject}
          taken={data?.providers.map(({ name }) => name) ?? []}
          onClose={() => setSubject(null)}
        />
      )}
    </>
  );
}

const Tile = ({ onClick, children }: { onClick(): void; children: ReactNode }) => (
  <li>
    <button
      type="button"
      className="flex h-9 w-full items-center gap-2 rounded-lg border bg-inset px-2 text-left hover:border-line-strong hover:bg-surface"
      onClick={onClick}
    >
      {children}
    </button>
  </li>
);
