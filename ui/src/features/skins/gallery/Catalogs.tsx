import { useMutation } from "@tanstack/react-query";
import { FolderOpen, Library, RefreshCw, Trash2 } from "lucide-react";
import { useEffect, useState } from "react";
import { Button, IconButton } from "@/components/Button";
import { Field } from "@/components/Field";
import { Badge, ErrorNote, Spinner } from "@/components/Status";
import { toastError } from "@/components/Toasts";
import { Card, Group } from "@/features/settings/sections/Row";
import { useLocale, useStrings } from "@/i18n";
import { formatMoment } from "@/i18n/format";
import { KernelText } from "@/i18n/kernel";
import { commands, host, type SkinCatalog } from "@/kernel";
import { refreshMarket } from "./market";
import { strings } from "./strings";

/** Each return from a preview opens the gallery again, and need not ask the servers again. */
const FRESH_FOR = 5 * 60_000;

export const isOffline = (catalog: SkinCatalog) => catalog.problem?.code === "download";

export function Catalogs({ catalogs }: { catalogs: SkinCatalog[] }) {
  return (
    <Group id="skin_catalogs">
      <Card>
        <AddCatalog />
        {catalogs.map((catalog) => (
          <CatalogRow key={catalog.location} catalog={catalog} />
        ))}
      </Card>
    </Group>
  );
}

function AddCatalog() {
  const t = useStrings(strings);
  const [location, setLocation] = useState("");
  const add = useMutation({
    mutationFn: (location: string) => commands.skinCatalogAdd(location.trim()),
    async onSuccess() {
      await refreshMarket();
      setLocation("");
    },
  });
  const ready = location.trim() !== "" && !add.isPending;
  const choose = () => host.pickFolder().then((folder) => folder && add.mutate(folder), toastError);
  return (
    <div className="px-4 py-3">
      <div className="flex items-center gap-2">
        <Field
          aria-label={t.location}
          placeholder={t.location}
          className="flex-1 font-mono text-caption placeholder:font-sans placeholder:text-body"
          value={location}
          onChange={(text) => {
            setLocation(text);
            if (add.isError) add.reset();
          }}
          onEnter={() => ready && add.mutate(location)}
        />
        {host.desktop && <IconButton icon={FolderOpen} label={t.chooseFolder} onClick={choose} />}
        <Button className="h-9" disabled={!ready} onClick={() => add.mutate(location)}>
          {add.isPending && <Spinner />}
          {t.add}
        </Button>
      </div>
      {add.error && <ErrorNote error={add.error} className="mt-2" />}
    </div>
  );
}

function CatalogRow({ catalog }: { catalog: SkinCatalog }) {
  const t = useStrings(strings);
  const locale = useLocale();
  const { name, location, skins, refreshed_at, problem, skipped } = catalog;
  const settle = { onSuccess: refreshMarket, onError: toastError };
  const { mutate: refresh, isPending } = useMutation({
    mutationFn: () => commands.skinCatalogRefresh(location),
    ...settle,
  });
  const remove = useMutation({ mutationFn: () => commands.skinCatalogRemove(location), ...settle });
  const [stale] = useState(problem !== null || Date.now() - (refreshed_at ?? 0) > FRESH_FOR);
  useEffect(() => {
    if (stale) refresh();
  }, [stale, refresh]);

  return (
    <section aria-label={name} data-testid="catalog" className="flex gap-3 px-4 py-3">
      <Library className="h-lh text-soft" />
      <div className="min-w-0 flex-1">
        <div className="flex items-center gap-2">
          <span className="truncate">{name}</span>
          {isOffline(catalog) && <Badge tone="warning">{t.offline}</Badge>}
        </div>
        <p className="select-text font-mono text-small text-soft wrap-anywhere">{location}</p>
        <p className="text-faint text-small">
          {t.found(skins)}
          {refreshed_at !== null && ` · ${t.refreshed(formatMoment(refreshed_at, Date.now(), locale))}`}
        </p>
        {problem && <ErrorNote error={problem} className="mt-2" />}
        {problem && <p className="mt-1 text-caption text-soft">{t.unreachable}</p>}
        {skipped.length > 0 && (
          <details className="mt-1 text-small">
            <summary className="w-fit text-warning">{t.skipped(skipped.length)}</summary>
            <ul className="select-text text-soft wrap-anywhere">
              {skipped.map(({ id, message }, index) => (
                <li key={index}>
                  {id}: <KernelText text={message} />
                </li>
              ))}
            </ul>
          </details>
        )}
      </div>
      <div className="flex h-7 shrink-0 items-center gap-1 text-soft">
        {isPending && <Spinner />}
        <IconButton icon={RefreshCw} label={t.refresh(name)} onClick={() => isPending || refresh()} />
        <IconButton icon={Trash2} label={t.removeCatalog(name)} onClick={() => remove.mutate()} />
      </div>
    </section>
  );
}
