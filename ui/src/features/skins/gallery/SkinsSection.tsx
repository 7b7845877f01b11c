import { useQuery } from "@tanstack/react-query";
import { ImagePlus, SearchX, TriangleAlert } from "lucide-react";
import { useEffect, useState } from "react";
import { Button } from "@/components/Button";
import { Badge, ErrorNote, Loading } from "@/components/Status";
import { toastError } from "@/components/Toasts";
import { useThemeMode } from "@/features/appearance/appearance";
import { openSettings, useSettingsPage } from "@/features/settings/page";
import { useStrings } from "@/i18n";
import { KernelText } from "@/i18n/kernel";
import { commands, type SkinEntry, type SkinFault, type SkinMarket, type SkinMode } from "@/kernel";
import { endPreview } from "../preview";
import { useSkin } from "../worn";
import { Catalogs, isOffline } from "./Catalogs";
import { Filters } from "./Filters";
import { useDroppedFiles } from "./files";
import { keyOf, NO_FILTER, shelve, sourceKey } from "./filter";
import { market, refreshMarket, useFilter } from "./market";
import { SkinCard } from "./SkinCard";
import { strings } from "./strings";
import { Wearing } from "./Wearing";

const CARDS_AT_ONCE = 48;

export function SkinsSection() {
  const t = useStrings(strings);
  const { data, error, refetch } = useQuery(market);
  const dropping = useDroppedFiles();
  useEffect(() => {
    // The gallery says what is in use, which a preview would belie.
    if (useSkin.getState().preview?.bar) endPreview();
  }, []);
  const loaded = data !== undefined;
  useEffect(() => {
    // The cards have pushed a row that was sought out of view.
    const { sought } = useSettingsPage.getState();
    if (loaded && sought) openSettings("skins", sought.row);
  }, [loaded]);

  return (
    <>
      <Wearing skins={data?.skins ?? []} />
      {error && <ErrorNote error={error} onRetry={refetch} />}
      {data ? <Gallery {...data} /> : !error && <Loading className="h-48 justify-center" />}
      <Catalogs catalogs={data?.catalogs ?? []} />
      {dropping && (
        <div className="pointer-events-none fixed inset-1 z-20 grid place-items-center rounded-xl border-2 border-focus border-dashed bg-scrim">
          <p className="flex items-center gap-2 rounded-2xl border bg-card px-5 py-4 shadow-float">
            <ImagePlus />
            {t.dropHere}
          </p>
        </div>
      )}
    </>
  );
}

function Gallery({ skins, catalogs, damaged }: SkinMarket) {
  const t = useStrings(strings);
  const filter = useFilter();
  const theme = useThemeMode();
  const shelves = [...shelve(skins, filter)];
  const sources = [
    { value: "local", label: t.sources.local, offline: false },
    { value: "built_in", label: t.sources.built_in, offline: false },
    ...catalogs.map((catalog) => ({
      value: sourceKey({ type: "catalog", location: catalog.location }),
      label: catalog.name,
      offline: isOffline(catalog),
    })),
  ];

  return (
    <div className="flex flex-col gap-5">
      <Filters sources={sources} />
      <p role="status" className="sr-only">
        {t.found(shelves.reduce((count, [, entries]) => count + entries.length, 0))}
      </p>
      {damaged.map((fault) => (
        <Damaged key={fault.id} {...fault} />
      ))}
      {shelves.map(([key, entries]) => {
        // A skin outlasts the catalog that it came from.
        const { label = key.replace("at:", ""), offline = false } = sources.find(({ value }) => value === key) ?? {};
        return <Shelf key={key} {...{ label, offline, entries }} mode={filter.mode === "all" ? theme : filter.mode} />;
      })}
      {shelves.length === 0 && (
        <div className="flex flex-col items-center gap-3 rounded-xl border bg-inset px-4 py-14">
          <SearchX className="size-6 text-faint" />
          <p>{t.nothing}</p>
          <Button onClick={() => useFilter.setState(NO_FILTER)}>{t.clear}</Button>
        </div>
      )}
    </div>
  );
}

function Shelf(props: { label: string; offline: boolean; entries: SkinEntry[]; mode: SkinMode }) {
  const t = useStrings(strings);
  const { label, offline, entries, mode } = props;
  const [limit, setLimit] = useState(CARDS_AT_ONCE);
  return (
    <div className="flex flex-col gap-2">
      <div className="flex items-center gap-2">
        <h2 className="truncate font-medium">{label}</h2>
        <span className="text-faint text-small tabular-nums">{entries.length}</span>
        {offline && <Badge tone="warning">{t.offline}</Badge>}
      </div>
      <ul aria-label={label} className="grid grid-cols-[repeat(auto-fill,minmax(18em,1fr))] items-start gap-3">
        {entries.slice(0, limit).map((entry) => (
          <SkinCard key={keyOf(entry)} entry={entry} mode={mode} />
        ))}
      </ul>
      {entries.length > limit && (
        <Button className="self-center" onClick={() => setLimit(limit + CARDS_AT_ONCE)}>
          {t.showMore(entries.length - limit)}
        </Button>
      )}
    </div>
  );
}

function Damaged({ id, message }: SkinFault) {
  const t = useStrings(strings);
  return (
    <div className="flex gap-2 rounded-xl border bg-inset px-4 py-3 text-caption">
      <TriangleAlert className="h-lh text-warning" />
      <div className="min-w-0 flex-1 wrap-anywhere">
        <p>{t.damaged(id)}</p>
        <KernelText as="p" text={message} className="select-text text-small text-soft" />
      </div>
      <Button onClick={() => commands.skinRemove(id).then(refreshMarket, toastError)}>{t.remove}</Button>
    </div>
  );
}
