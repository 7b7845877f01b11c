import { useMutation, useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import type { ReactNode } from "react";
import { Button } from "@/components/Button";
import { Dialog } from "@/components/Dialog";
import { Badge, ErrorNote, Loading, Spinner } from "@/components/Status";
import { toastError } from "@/components/Toasts";
import { VerdictIcon } from "@/features/gates/parts";
import { strings as gateStrings } from "@/features/gates/strings";
import { Monogram } from "@/features/harnesses/Monogram";
import { useHarnessName } from "@/features/harnesses/queries";
import { openReview } from "@/features/panel/store";
import { openSession } from "@/features/panes/store";
import { useLocale, useStrings } from "@/i18n";
import { formatCost, formatCredits, formatDuration, formatTokens } from "@/i18n/format";
import { KernelText } from "@/i18n/kernel";
import { commands, type Entrant } from "@/kernel";
import { showDialog } from "@/lib/dialogs";
import { revealHidden } from "@/lib/text";
import { askToKeep } from "./KeepDialog";
import { showSideBySide } from "./panes";
import { strings } from "./strings";

const FILES_SHOWN = 8;
/** Files change, and time passes, with no news of either. */
const REFRESH_WHILE_RUNNING = 2000;

/** It closes with what is to be done once it has gone. */
type Close = (then?: () => unknown) => void;

export async function showComparison(id: string) {
  const then = await showDialog<(() => unknown) | undefined>((close) => <ComparisonView id={id} close={close} />);
  await then?.();
}

const isAtWork = ({ session, gate }: Entrant) => session.state !== "idle" || gate === "running";

function ComparisonView({ id, close }: { id: string; close: Close }) {
  const t = useStrings(strings);
  const comparison = useQuery({
    queryKey: ["relatives", "comparison", id],
    queryFn: () => commands.compareGet(id),
    refetchInterval: ({ state }) => state.data?.entrants.some(isAtWork) && REFRESH_WHILE_RUNNING,
    gcTime: 0,
  });
  const entrants = comparison.data?.entrants;
  const left = entrants?.filter(({ dropped }) => !dropped).map(({ session }) => session) ?? [];
  const footer = (
    <>
      {left.length > 1 && <Button onClick={() => close(() => showSideBySide(left))}>{t.showPanes}</Button>}
      <Button onClick={() => close()}>{t.close}</Button>
    </>
  );
  return (
    <Dialog
      working
      title={t.comparison}
      description={entrants?.[0]?.session.title}
      footer={footer}
      onClose={() => close()}
    >
      {comparison.isPending && <Loading />}
      {comparison.error && <ErrorNote error={comparison.error} onRetry={comparison.refetch} />}
      {entrants && <Table entrants={entrants} close={close} />}
    </Dialog>
  );
}

function Table({ entrants, close }: { entrants: Entrant[]; close: Close }) {
  const t = useStrings(strings);
  const locale = useLocale();
  const left = entrants.filter(({ dropped }) => !dropped).map(({ session }) => session);
  const unreported = <span className="text-faint">{t.unreported}</span>;

  function cost({ usage: { cost_usd: dollars, credits } }: Entrant) {
    const known = [dollars !== null && formatCost(dollars), credits !== null && t.credits(formatCredits(credits))];
    return known.filter(Boolean).join(" + ") || unreported;
  }
  function review({ session }: Entrant, path?: string) {
    close(() => {
      openSession(session.id, session.cwd);
      openReview(session.id, { type: "session" }, path);
    });
  }
  function choice(entrant: Entrant) {
    if (entrant.dropped) return <Badge>{t.dropped}</Badge>;
    const others = left.filter(({ id }) => id !== entrant.session.id);
    const keep = () => close(() => askToKeep(entrant.session, others).catch(toastError));
    return (
      <div className="flex flex-wrap items-center gap-2">
        {others.length === 0 ? <Badge tone="waiting">{t.kept}</Badge> : <Button onClick={keep}>{t.keep}</Button>}
        <Button variant="ghost" onClick={() => review(entrant)}>
          {t.review}
        </Button>
      </div>
    );
  }

  const rows: [string, (entrant: Entrant) => ReactNode][] = [
    [t.rows.turn, (entrant) => <Status key="turn" {...entrant} />],
    [t.rows.gate, (entrant) => <Gate key="gate" {...entrant} />],
    [t.rows.time, ({ millis }) => formatDuration(millis && Math.max(millis, 1000), locale)],
    [t.rows.cost, cost],
    [
      t.rows.tokens,
      ({ usage }) => (usage.input_tokens ? formatTokens(usage.input_tokens + usage.output_tokens) : unreported),
    ],
    [t.rows.changes, (entrant) => <Changes key="changes" entrant={entrant} review={(path) => review(entrant, path)} />],
    [t.choice, choice],
  ];
  return (
    <table className="w-full table-fixed text-left text-caption tabular-nums">
      <thead>
        <tr>
          <td className="w-18" />
          {entrants.map((entrant) => (
            <Heading key={entrant.session.id} {...entrant} />
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map(([name, cell]) => (
          <tr key={name} className="border-t align-baseline">
            <th scope="row" className="py-2 font-normal text-faint">
              {name}
            </th>
            {entrants.map((entrant) => (
              <td key={entrant.session.id} className={clsx("p-2", entrant.dropped && "text-faint")}>
                {cell(entrant)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Heading({ session: { config } }: Entrant) {
  const name = useHarnessName(config.harness);
  return (
    <th scope="col" className="px-2 pb-2 align-top font-medium">
      <span className="flex items-center gap-2">
        <Monogram name={name} />
        <span className="truncate">{name}</span>
      </span>
      {config.model && <span className="block truncate font-normal text-faint text-small">{config.model}</span>}
    </th>
  );
}

function Status({ session: { state, last_status: status }, failure }: Entrant) {
  const t = useStrings(strings);
  return (
    <>
      <span className={clsx("flex items-center gap-1.5", status === "failed" && "text-danger")}>
        <span>{state === "waiting" ? t.waiting : status ? t.statuses[status] : t.notBegun}</span>
        {state === "running" && <Spinner />}
      </span>
      {failure && (
        <KernelText
          as="p"
          text={failure.message}
          className="line-clamp-3 select-text text-small text-soft wrap-anywhere"
        />
      )}
    </>
  );
}

function Gate({ session, gate, dropped }: Entrant) {
  const t = useStrings(strings);
  const { verdicts } = useStrings(gateStrings);
  const verifying = useMutation({ mutationFn: () => commands.gateVerify(session.id, "asked"), onError: toastError });
  const mayVerify = !dropped && session.state === "idle" && !["running", "passed", "failed"].includes(gate);
  return (
    <span className="flex flex-wrap items-center gap-x-1.5">
      <span>{verdicts[gate]}</span>
      <VerdictIcon verdict={gate} />
      {mayVerify && (
        <button type="button" className="-my-1 min-h-6 rounded-sm text-link" onClick={() => verifying.mutate()}>
          {t.verify}
        </button>
      )}
    </span>
  );
}

const Counts = ({ added, removed }: { added: number; removed: number }) => (
  <span className="shrink-0 text-small">
    <span className="text-success">+{added}</span> <span className="text-danger">−{removed}</span>
  </span>
);

function Changes({ entrant, review }: { entrant: Entrant; review(path: string): void }) {
  const t = useStrings(strings);
  const { files, changed, problem, dropped } = entrant;
  if (problem && changed === 0) return <ErrorNote error={problem} />;
  return (
    <>
      <p className="flex items-baseline justify-between gap-2">
        {t.changed(changed)} {changed > 0 && <Counts {...entrant} />}
      </p>
      {files.slice(0, FILES_SHOWN).map((file) => (
        <button
          key={file.path}
          type="button"
          title={revealHidden(file.path)}
          disabled={dropped}
          className="flex h-6 w-full items-center justify-between gap-2 rounded-sm text-soft enabled:hover:text-ink"
          onClick={() => review(file.path)}
        >
          <span className="truncate font-mono text-small">{revealHidden(file.path)}</span> <Counts {...file} />
        </button>
      ))}
      {changed > FILES_SHOWN && <p className="text-faint text-small">{t.more(changed - FILES_SHOWN)}</p>}
      {problem && <ErrorNote error={problem} />}
    </>
  );
}
