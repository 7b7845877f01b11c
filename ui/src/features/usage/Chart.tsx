import clsx from "clsx";
import { type KeyboardEvent, type PointerEvent, useState } from "react";
import { useLocale, useStrings } from "@/i18n";
import type { UsageDay, UsageTotal } from "@/kernel";
import { clamp } from "@/lib/values";
import { Amount, Swatch } from "./Amount";
import { type Figure, type Series, ticks } from "./figures";
import type { Names } from "./names";
import { strings } from "./strings";

interface ChartProps {
  title: string;
  detail: string | null | undefined;
  /** Each "day" is then a week. */
  weekly: boolean;
  figure: Figure;
  /** When each day begins. */
  starts: number[];
  days: UsageDay[];
  series: Series[];
  names: Names;
}

const MOST_DATES = 7;

const percent = (share: number) => `${share * 100}%`;

/** A stacked bar for each day. To the keyboard and to a screen reader it is a slider over the days. */
export function Chart({ title, detail, weekly, figure, starts, days, series, names }: ChartProps) {
  const t = useStrings(strings);
  const locale = useLocale();
  const [pointed, setPointed] = useState<number | null>(null);
  const last = starts.length - 1;
  const day = Math.min(pointed ?? last, last);
  const totals = new Map(days.map(({ day, total }) => [day, total]));
  const levels = ticks(Math.max(...days.map(({ total }) => figure.of(total).value ?? 0)), figure.whole);
  const top = levels.at(-1) ?? 1;
  const wholeLevels = levels.every(Number.isInteger);
  const middleOf = (day: number) => (day + 0.5) / starts.length;
  const dateOf = (day: number, weekday?: "short") =>
    new Date(starts[day] ?? 0).toLocaleDateString(locale, { month: "short", day: "numeric", weekday });
  const nameOf = (day: number) => (weekly ? t.weekOf(dateOf(day)) : dateOf(day, "short"));
  const dateStep = Math.ceil(starts.length / MOST_DATES);
  const dated = [...starts.keys()].filter((day) => (last - day) % dateStep === 0);
  const unknown = days.filter(({ total }) => isUnknown(figure, total));
  const parts = series.flatMap(({ group, colour, values }) => {
    const value = values.get(day);
    return value === undefined ? [] : { colour, name: names.series(group), amount: figure.format(value) };
  });
  const total = totals.get(day);

  function spoken(): string {
    if (!total) return t.noTurns;
    const { value, unreported } = figure.of(total);
    const sum = value === null ? t.unknown : `${unreported > 0 ? `${t.atLeast} ` : ""}${figure.format(value)}`;
    return [sum, ...parts.map(({ name, amount }) => `${name} ${amount}`)].join(", ");
  }

  function point({ currentTarget, clientX }: PointerEvent) {
    const { left, width } = currentTarget.getBoundingClientRect();
    setPointed(clamp(Math.floor(((clientX - left) / width) * starts.length), 0, last));
  }

  function step(event: KeyboardEvent) {
    const steps: Record<string, number> = {
      ArrowLeft: -1,
      ArrowDown: -1,
      ArrowRight: 1,
      ArrowUp: 1,
      PageDown: -7,
      PageUp: 7,
      Home: -last,
      End: last,
    };
    const by = steps[event.key];
    if (by === undefined) return;
    event.preventDefault();
    setPointed(clamp(day + by, 0, last));
  }

  return (
    <section className="rounded-xl border bg-inset p-4">
      <div className="flex flex-wrap items-baseline justify-between gap-x-4">
        <h2 className="font-medium">{title}</h2>
        {detail && <p className="text-faint text-small tabular-nums">{detail}</p>}
      </div>
      <div className="mt-5 mb-7 flex gap-2 text-faint text-small tabular-nums">
        <div aria-hidden className="flex flex-col-reverse justify-between text-right leading-0">
          {levels.map((level) => (
            <span key={level}>{wholeLevels ? figure.format(level).replace(/\.00$/, "") : figure.format(level)}</span>
          ))}
        </div>
        <div
          role="slider"
          tabIndex={0}
          aria-label={title}
          aria-valuemin={0}
          aria-valuemax={last}
          aria-valuenow={day}
          aria-valuetext={`${nameOf(day)}: ${spoken()}`}
          className="relative h-48 min-w-0 flex-1 rounded-sm outline-offset-4"
          onPointerMove={point}
          onPointerLeave={() => setPointed(null)}
          onFocus={() => setPointed(day)}
          onBlur={() => setPointed(null)}
          onKeyDown={step}
        >
          <svg aria-hidden="true" className="size-full overflow-visible">
            {levels.map((level) => (
              <line
                key={level}
                x2="100%"
                y1={percent(1 - level / top)}
                y2={percent(1 - level / top)}
                shapeRendering="crispEdges"
                className={level === 0 ? "stroke-line-strong" : "stroke-line"}
              />
            ))}
            {pointed !== null && (
              <rect
                x={percent(day / starts.length)}
                width={percent(1 / starts.length)}
                height="100%"
                className="fill-selected"
              />
            )}
            {days.map(({ day }) => (
              <Bar key={day} day={day} count={starts.length} series={series} top={top} />
            ))}
            {unknown.map(({ day }) => (
              <circle key={day} cx={percent(middleOf(day))} cy="96.5%" r={2.5} className="fill-inset stroke-faint" />
            ))}
          </svg>
          {dated.map((day) => (
            <span
              key={day}
              style={{ left: percent(middleOf(day)) }}
              className={clsx(
                "absolute top-full mt-1.5 whitespace-nowrap",
                middleOf(day) > 0.985 ? "-translate-x-full" : "-translate-x-1/2",
              )}
            >
              {dateOf(day)}
            </span>
          ))}
          {pointed !== null && (
            <div
              style={
                day < last / 2
                  ? { left: percent((day + 1) / starts.length) }
                  : { right: percent(1 - day / starts.length) }
              }
              className="floating pointer-events-none absolute top-0 z-10 mx-2 flex w-max min-w-40 max-w-[45%] flex-col gap-1 px-3 py-2 text-ink"
            >
              <p className="flex justify-between gap-6 font-medium">
                <span>{nameOf(day)}</span>
                {total && (
                  <span>
                    <Amount figure={figure} total={total} />
                  </span>
                )}
              </p>
              {parts.map(({ colour, name, amount }) => (
                <p key={colour} className="flex items-center gap-1.5">
                  <Swatch colour={colour} />
                  <span className="flex-1 truncate pr-4 text-soft">{name}</span>
                  {amount}
                </p>
              ))}
              <DayNote figure={figure} total={total} />
            </div>
          )}
        </div>
      </div>
      <ul className="flex flex-wrap gap-x-4 gap-y-1 pt-1 text-small text-soft">
        {series.map(({ group, colour }) => (
          <Key key={colour} colour={colour} name={names.series(group)} />
        ))}
        {unknown.length > 0 && <Key colour={null} name={t.notReported} />}
      </ul>
    </section>
  );
}

function isUnknown(figure: Figure, total: UsageTotal) {
  const { value, unreported } = figure.of(total);
  return value === null && unreported > 0;
}

function DayNote({ figure, total }: { figure: Figure; total: UsageTotal | undefined }) {
  const t = useStrings(strings);
  const unreported = total ? figure.of(total).unreported : 0;
  if (total && unreported === 0) return null;
  return <p className="text-faint">{total ? t.unreported(unreported) : t.noTurns}</p>;
}

const Key = ({ colour, name }: { colour: string | null; name: string }) => (
  <li className="flex min-w-0 items-center gap-1.5">
    <Swatch colour={colour} />
    <span className="truncate">{name}</span>
  </li>
);

function Bar({ day, count, series, top }: { day: number; count: number; series: Series[]; top: number }) {
  const fill = count <= 7 ? 0.45 : 0.72;
  let below = 0;
  return series.map(({ colour, values }) => {
    const share = (values.get(day) ?? 0) / top;
    below += share;
    return (
      share > 0 && (
        <rect
          key={colour}
          x={percent((day + (1 - fill) / 2) / count)}
          width={percent(fill / count)}
          y={percent(1 - below)}
          height={percent(share)}
          rx={2}
          // The gap parts neighbours without the help of colour. It would swallow a sliver.
          className={clsx(share > 0.015 && "stroke-inset")}
          style={{ fill: colour }}
        />
      )
    );
  });
}
