import { useQuery } from "@tanstack/react-query";
import { useId, useState } from "react";
import { Button } from "@/components/Button";
import { Badge, ErrorNote, Loading } from "@/components/Status";
import { Card, Empty, LINE } from "@/features/settings/sections/Row";
import { useStrings } from "@/i18n";
import { commands, type InstallAction, type InstallOutcome, type InstallPlace, type InstallTarget } from "@/kernel";
import { showDialog } from "@/lib/dialogs";
import { Finding } from "./Finding";
import { Preview } from "./Preview";
import { strings } from "./strings";

const TONES = {
  not_installed: "plain",
  installed: "waiting",
  outdated: "warning",
  blocked: "warning",
  needs_project: "plain",
} as const;

const holdsOurs = ({ state, findings }: InstallPlace) =>
  state === "installed" || state === "outdated" || findings.some(({ kind }) => kind === "edited");

export function InstallSection({ target, cwd }: { target: InstallTarget; cwd: string | null }) {
  const t = useStrings(strings);
  const heading = useId();
  const [showAll, setShowAll] = useState(false);
  const [backups, setBackups] = useState<string | null>(null);
  // The files are edited outside Reins, so they are read at each look.
  const { data, error, refetch } = useQuery({
    queryKey: ["install", target, cwd],
    queryFn: () => commands.installStatus(target, cwd),
    staleTime: 0,
    refetchOnWindowFocus: true,
  });
  const ask = async (action: InstallAction, harnesses: string[] = []) => {
    setBackups(null);
    const asked = { target, action, harnesses, cwd };
    const outcome = await showDialog<InstallOutcome | null>((close) => <Preview asked={asked} close={close} />);
    await refetch();
    setBackups(outcome?.backups ?? null);
  };
  const found = data?.filter((place) => place.present || holdsOurs(place)) ?? [];
  const others = (data?.length ?? 0) - found.length;
  const shown = (showAll && data) || found;

  return (
    <section aria-labelledby={heading}>
      <h2 id={heading} className="font-medium">
        {t[target].title}
      </h2>
      <p className="mb-3 text-caption text-soft">{t[target].help}</p>
      <Card>
        <div className={LINE}>
          <div className="flex flex-1 flex-wrap gap-2">
            <Button variant="primary" disabled={found.length === 0} onClick={() => ask("install")}>
              {t.installAll}
            </Button>
            <Button disabled={!data?.some((place) => place.can_restore)} onClick={() => ask("restore")}>
              {t.restoreLast}
            </Button>
            <Button className="ml-auto" disabled={!data?.some(holdsOurs)} onClick={() => ask("uninstall")}>
              {t.uninstallAll}
            </Button>
          </div>
          {backups && (
            <p role="status" className="w-full text-caption text-soft">
              {t.done} <span className="select-text font-mono text-small wrap-anywhere">{backups}</span>
            </p>
          )}
        </div>
        {error && <ErrorNote error={error} onRetry={refetch} className="p-4" />}
        {!data && !error && <Loading className="justify-center p-4" />}
        {data && shown.length === 0 && <Empty>{t.none}</Empty>}
        {shown.length > 0 && (
          <ul aria-label={t.list} className="divide-y">
            {shown.map((place) => (
              <Place
                key={`${place.harness} ${place.account}`}
                place={place}
                ask={(action) => ask(action, [place.harness])}
              />
            ))}
          </ul>
        )}
        {others > 0 && (
          <div className="px-2 py-1.5">
            <Button variant="ghost" aria-expanded={showAll} onClick={() => setShowAll(!showAll)}>
              {showAll ? t.hideOthers : t.showOthers(others)}
            </Button>
          </div>
        )}
      </Card>
    </section>
  );
}

function Place({ place, ask }: { place: InstallPlace; ask(action: InstallAction): void }) {
  const t = useStrings(strings);
  const { state, path, findings } = place;
  const name = place.account ? `${place.name} (${place.account})` : place.name;
  const install = holdsOurs(place) ? t.update : t.install;
  return (
    <li className="flex flex-col gap-2 px-4 py-2.5">
      <div className="flex items-center gap-2">
        <div className="min-w-0 flex-1">
          <p className="flex flex-wrap items-center gap-x-2">
            {name} <Badge tone={TONES[state]}>{t.states[state]}</Badge>
            {place.per_project && path && <Badge>{t.perProject}</Badge>}
          </p>
          {path && (
            <p title={path} className="select-text truncate font-mono text-small text-soft">
              {path}
            </p>
          )}
          {state === "needs_project" && <p className="text-small text-soft">{t.openProject}</p>}
        </div>
        {path && state !== "installed" && (
          <Button aria-label={`${install} ${name}`} onClick={() => ask("install")}>
            {install}
          </Button>
        )}
        {holdsOurs(place) && (
          <Button variant="ghost" aria-label={`${t.uninstall} ${name}`} onClick={() => ask("uninstall")}>
            {t.uninstall}
          </Button>
        )}
      </div>
      {findings.map((finding) => (
        <Finding key={finding.kind + finding.path} finding={finding} stops={state === "blocked"} known={path} />
      ))}
    </li>
  );
}
