import { Check, RefreshCw, Trash2 } from "lucide-react";
import { Button, IconButton } from "@/components/Button";
import { ShellCommand } from "@/components/Copy";
import { ExternalLink } from "@/components/ExternalLink";
import { Badge, ErrorNote, Loading, Spinner } from "@/components/Status";
import { toastError } from "@/components/Toasts";
import { Tooltip } from "@/components/Tooltip";
import { useStrings } from "@/i18n";
import { commands, type HarnessInfo } from "@/kernel";
import { Monogram } from "./Monogram";
import { refreshHarnesses, useHarnesses } from "./queries";
import { strings } from "./strings";

/** The harnesses that were found, and how to install the others. */
export function HarnessList() {
  const t = useStrings(strings);
  const { data, error, isFetching, refetch } = useHarnesses();
  if (error) return <ErrorNote error={error} onRetry={refetch} />;
  if (!data) return <Loading label={t.looking} />;

  const found = data.filter((harness) => harness.installed);
  return (
    <div>
      {found.length === 0 && <p className="mb-2 text-caption text-soft">{t.noneFound}</p>}
      <ul aria-label={t.harnesses} className="divide-y rounded-xl border bg-inset">
        {[...found, ...data.filter((harness) => !harness.installed)].map((harness) => (
          <HarnessRow key={harness.id} harness={harness} />
        ))}
      </ul>
      <Button variant="ghost" className="mt-1.5 ml-1" disabled={isFetching} onClick={() => refetch()}>
        {isFetching ? <Spinner /> : <RefreshCw className="size-3.5" />}
        {t.lookAgain}
      </Button>
    </div>
  );
}

function HarnessRow({ harness }: { harness: HarnessInfo }) {
  const t = useStrings(strings);
  const { id, name, installed, version, path, install, homepage, verified } = harness;
  return (
    <li className="flex gap-3 px-3 py-2.5">
      <Monogram large name={name} />
      <div className="flex min-w-0 flex-1 flex-col gap-1">
        <div className="flex h-7 items-center gap-2 whitespace-nowrap">
          <span className="truncate font-medium">{name}</span>
          {!verified && <Unverified />}
          <span className="min-w-0 flex-1 truncate text-faint text-small">
            {installed && <span title={path ?? undefined}>{version}</span>}
            {!installed && homepage && (
              <ExternalLink href={homepage} className="text-link hover:underline">
                {t.homepage}
              </ExternalLink>
            )}
          </span>
          <span className="flex items-center gap-1 text-faint text-small">
            {installed && <Check className="size-3.5 text-success" />}
            {installed ? t.found : t.missing}
          </span>
          {!verified && (
            <IconButton
              small
              icon={Trash2}
              label={t.remove(name)}
              onClick={() => commands.harnessRemove(id).then(refreshHarnesses, toastError)}
            />
          )}
        </div>
        {!installed && install && <ShellCommand command={install} />}
      </div>
    </li>
  );
}

export function Unverified() {
  const t = useStrings(strings);
  return (
    <Tooltip label={t.unverifiedWhy}>
      <span className="flex">
        <Badge tone="warning">{t.unverified}</Badge>
      </span>
    </Tooltip>
  );
}
