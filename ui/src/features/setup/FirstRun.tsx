import { Blocks, Check } from "lucide-react";
import { Button } from "@/components/Button";
import { ErrorNote, Loading } from "@/components/Status";
import { DemoOffer } from "@/features/demo/DemoOffer";
import { Monogram } from "@/features/harnesses/Monogram";
import { isBuiltIn, useHarnesses } from "@/features/harnesses/queries";
import { ImportButton } from "@/features/import/ImportButton";
import { ProviderOffer } from "@/features/providers/ProviderOffer";
import { openSettings } from "@/features/settings/page";
import { useStrings } from "@/i18n";
import type { HarnessInfo } from "@/kernel";
import { offerErrand } from "./errands";
import { LookAgain } from "./LookAgain";
import { showHarness } from "./places";
import { strings } from "./strings";

/** The harnesses that were found or, with none, all that can be installed. */
export function FirstRun() {
  const t = useStrings(strings);
  const { data, error, refetch } = useHarnesses();
  if (error) return <ErrorNote error={error} onRetry={refetch} />;
  if (!data) return <Loading label={t.looking} />;

  const found = data.filter((harness) => harness.installed);
  // With no provider there is nothing to install, and the built-in harness has an offer of its own.
  const all = data.filter((harness) => harness.installed || !isBuiltIn(harness));
  const shown = found.length > 0 ? found : all;
  return (
    <div className="flex flex-col gap-2">
      {found.length === 0 && <DemoOffer />}
      {found.length === 0 && <ProviderOffer />}
      <p className="text-caption text-soft">{found.length === 0 ? t.noneFound : t.someFound}</p>
      <ul
        aria-label={t.harnesses}
        className="grid grid-cols-[repeat(auto-fill,minmax(13.5em,1fr))] gap-1.5 text-caption"
      >
        {shown.map((harness) => (
          <Tile key={harness.id} harness={harness} />
        ))}
      </ul>
      <div className="flex flex-wrap">
        {shown.length < all.length && (
          <Button variant="ghost" onClick={() => openSettings("harnesses", "available")}>
            <Blocks className="size-3.5" />
            {t.more(all.length - shown.length)}
          </Button>
        )}
        <LookAgain />
        <ImportButton variant="ghost" />
      </div>
    </div>
  );
}

function Tile({ harness: { id, name, installed, install } }: { harness: HarnessInfo }) {
  const t = useStrings(strings);
  const command = installed ? null : install;
  return (
    <li>
      <button
        type="button"
        aria-label={command ? t.errands.install(name) : `${name}: ${installed ? t.found : t.missing}`}
        className="flex h-9 w-full items-center gap-2 rounded-lg border bg-inset px-2 text-left hover:border-line-strong hover:bg-surface"
        onClick={() =>
          command ? offerErrand({ program: { type: "install", harness: id }, name, command }) : showHarness(id)
        }
      >
        <Monogram name={name} />
        <span className="min-w-0 flex-1 truncate">{name}</span>
        {installed && <Check className="size-3.5 text-success" />}
      </button>
    </li>
  );
}
