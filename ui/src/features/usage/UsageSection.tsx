import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChartColumn } from "lucide-react";
import { useId } from "react";
import { create } from "zustand";
import { ErrorNote, Loading } from "@/components/Status";
import { useStrings } from "@/i18n";
import { formatTokens } from "@/i18n/format";
import { commands, type UsageBy } from "@/kernel";
import { Amount } from "./Amount";
import { Breakdown } from "./Breakdown";
import { Chart } from "./Chart";
import { COST, creditsOf, type Figure, midnights, rank, seriesOf, TOKENS, TURNS } from "./figures";
import { LimitCards } from "./Limits";
import { useNames } from "./names";
import { HIDDEN_RADIO, RADIO_LABEL, Segments } from "./Segments";
import { strings } from "./strings";

const YEAR = 52 * 7;
const PERIODS = [7, 30, 90, YEAR];
const GROUPINGS: UsageBy[] = ["harness", "model", "account", "project"];

/** Outside the page, so that it is as the user left it. */
const useChoice = create<{ days: number; by: UsageBy; figure: string }>(() => ({
  days: 30,
  by: "harness",
  figure: TOKENS.id,
}));

async function read(days: number, by: UsageBy) {
  // A year's days would be hairlines.
  const weekly = days === YEAR;
  const edges = midnights(days, new Date()).filter((_, day) => !weekly || day % 7 === 0);
  return { by, weekly, starts: edges.slice(0, -1), report: await commands.usageReport(edges, by) };
}

export function UsageSection() {
  const t = useStrings(strings);
  const { days, by } = useChoice();
  const { data, error, refetch } = useQuery({
    queryKey: ["usage", days, by],
    queryFn: () => read(days, by),
    placeholderData: keepPreviousData,
    // Today may be another day than at the last look.
    staleTime: 0,
  });

  function body() {
    if (error) return <ErrorNote error={error} onRetry={refetch} />;
    if (!data) return <Loading className="h-48 justify-center" />;
    return data.report.total.turns > 0 ? <Report {...data} /> : <Empty />;
  }

  return (
    <>
      <div className="flex flex-col gap-3">
        <div className="flex flex-wrap justify-between gap-2">
          <Segments
            label={t.period}
            choices={PERIODS.map((value) => ({ value, label: t.days(value) }))}
            value={days}
            onChange={(days) => useChoice.setState({ days })}
          />
          <Segments
            label={t.groupBy}
            choices={GROUPINGS.map((value) => ({ value, label: t.by[value] }))}
            value={by}
            onChange={(by) => useChoice.setState({ by })}
          />
        </div>
        {body()}
      </div>
      <LimitCards />
    </>
  );
}

function Empty() {
  const t = useStrings(strings);
  return (
    <div className="flex flex-col items-center gap-1 rounded-xl border bg-inset px-4 py-14 text-center">
      <ChartColumn className="mb-2 size-6 text-faint" />
      <p>{t.empty}</p>
      <p className="text-caption text-soft">{t.emptyHelp}</p>
    </div>
  );
}

function Report({ by, weekly, starts, report }: Awaited<ReturnType<typeof read>>) {
  const t = useStrings(strings);
  const names = useNames(by);
  const radios = useId();
  const chosen = useChoice((choice) => choice.figure);
  const { total } = report;
  const used = total.tokens.value;
  const parts = used && t.tokenParts(formatTokens(used.input), formatTokens(used.cached), formatTokens(used.output));

  const tokens = { figure: TOKENS, label: t.tokens, detail: parts };
  const cards: { figure: Figure; label: string; detail?: string | null }[] = [
    tokens,
    { figure: COST, label: t.cost },
    ...total.credits.map(({ harness }) => ({ figure: creditsOf(harness), label: t.creditsOf(names.harness(harness)) })),
    { figure: TURNS, label: t.turns },
  ];
  const charted = cards.find(({ figure }) => figure.id === chosen) ?? tokens;
  const ranked = rank(report.groups, charted.figure);

  return (
    <>
      <div role="radiogroup" aria-label={t.figure} className="flex flex-wrap gap-3">
        {cards.map(({ figure, label }) => {
          const { unreported } = figure.of(total);
          return (
            <label
              key={figure.id}
              className={`${RADIO_LABEL} flex flex-1 basis-34 flex-col rounded-xl border bg-inset px-4 py-3 transition-colors hover:border-line-strong has-checked:border-soft`}
            >
              <input
                type="radio"
                name={radios}
                className={HIDDEN_RADIO}
                checked={figure.id === charted.figure.id}
                onChange={() => useChoice.setState({ figure: figure.id })}
              />
              <span className="text-caption text-soft">{label}</span>{" "}
              <span className="whitespace-nowrap font-medium text-page tabular-nums tracking-tight">
                <Amount figure={figure} total={total} />
              </span>{" "}
              {unreported > 0 && <span className="text-faint text-small">{t.unreported(unreported)}</span>}
            </label>
          );
        })}
      </div>
      <Chart
        title={(weekly ? t.byWeek : t.byDay)(charted.label)}
        detail={charted.detail}
        weekly={weekly}
        figure={charted.figure}
        starts={starts}
        days={report.days}
        series={seriesOf(ranked, charted.figure)}
        names={names}
      />
      <Breakdown by={by} ranked={ranked} total={total} names={names} />
    </>
  );
}
