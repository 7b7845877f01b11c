import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { RotateCw } from "lucide-react";
import { useEffect, useId } from "react";
import { ErrorNote } from "@/components/Status";
import { useHarnessName } from "@/features/harnesses/queries";
import { openSettings } from "@/features/settings/page";
import { useLocale, useStrings } from "@/i18n";
import { formatMinutes, formatMoment } from "@/i18n/format";
import { type AccountLimits, commands, type RateLimit } from "@/kernel";
import { clamp } from "@/lib/values";
import { strings } from "./strings";

const HIGH = 75;
const NEARLY_SPENT = 90;
/** A longer delay overflows, and fires at once. */
const LONGEST_TIMER = 2 ** 31 - 1;

/** Read again when a harness reports, and when a window resets. */
function useLimits() {
  const limits = useQuery({ queryKey: ["limits"], queryFn: commands.usageLimits });
  const { data, refetch } = limits;
  useEffect(() => {
    const resets = data?.flatMap(({ windows }) => windows.flatMap(({ resets_at }) => resets_at ?? [])) ?? [];
    if (resets.length === 0) return;
    const timer = setTimeout(refetch, clamp(Math.min(...resets) - Date.now() + 1000, 1000, LONGEST_TIMER));
    return () => clearTimeout(timer);
  }, [data, refetch]);
  return limits;
}

/** A window's name, bar, share and reset. The bar is the first to give way. */
const COLUMNS = "grid grid-cols-[minmax(0,auto)_minmax(12px,1fr)_max-content_max-content] gap-x-1.5";
const IN_COLUMNS = "col-span-full grid grid-cols-subgrid";

const keyOf = ({ harness, account }: AccountLimits) => `${harness}/${account ?? ""}`;

/** Takes no room until a harness has reported. If they cannot be read, the usage page says why. */
export function SidebarLimits() {
  const t = useStrings(strings);
  const { data } = useLimits();
  if (!data?.length) return null;
  return (
    <section
      aria-label={t.limits}
      className={clsx(COLUMNS, "mr-1 ml-2 max-h-[28vh] shrink-0 overflow-y-auto border-t pt-1.5")}
    >
      {data.map((limits) => (
        <button
          key={keyOf(limits)}
          type="button"
          className={clsx(IN_COLUMNS, "rounded-lg px-2 py-1.5 text-left text-small hover:bg-hover")}
          onClick={() => openSettings("usage")}
        >
          <Owner limits={limits} className="col-span-full text-soft" />
          <Windows windows={limits.windows} />
        </button>
      ))}
    </section>
  );
}

export function LimitCards() {
  const t = useStrings(strings);
  const locale = useLocale();
  const heading = useId();
  const { data, error, refetch } = useLimits();
  return (
    <section aria-labelledby={heading}>
      <h2 id={heading} className="font-medium">
        {t.limits}
      </h2>
      <p className="mb-3 text-caption text-soft">{data?.length === 0 ? t.noLimits : t.limitsHelp}</p>
      {error && <ErrorNote error={error} onRetry={refetch} />}
      <div className="grid grid-cols-[repeat(auto-fill,minmax(min(100%,320px),1fr))] gap-3">
        {data?.map((limits) => (
          <div
            key={keyOf(limits)}
            className={clsx(COLUMNS, "content-start rounded-xl border bg-inset px-4 py-3 text-caption")}
          >
            <div className="col-span-full mb-1.5 flex items-baseline justify-between gap-3">
              <Owner limits={limits} className="font-medium" />
              <span className="shrink-0 text-faint text-small">
                {t.asOf(formatMoment(limits.seen_at, Date.now(), locale))}
              </span>
            </div>
            <Windows windows={limits.windows} />
          </div>
        ))}
      </div>
    </section>
  );
}

function Owner({ limits: { harness, account }, className }: { limits: AccountLimits; className: string }) {
  const name = useHarnessName(harness);
  return <span className={clsx("block truncate", className)}>{account ? `${name} · ${account}` : name}</span>;
}

const Windows = ({ windows }: { windows: RateLimit[] }) => (
  <span className={clsx(IN_COLUMNS, "mt-0.5 items-center gap-y-0.5 whitespace-nowrap text-faint tabular-nums")}>
    {windows.map((window) => (
      <Window key={window.id} {...window} />
    ))}
  </span>
);

function Window({ label, minutes, used_percent: used, resets_at: resets }: RateLimit) {
  const t = useStrings(strings);
  const locale = useLocale();
  const name = [minutes && formatMinutes(minutes, locale), label].filter(Boolean).join(" ") || t.allowance;
  const share = clamp(used ?? 0, 0, 100);
  return (
    <>
      <span title={name} className="truncate">
        {name}
      </span>
      <span className="h-1 overflow-hidden rounded-full bg-line">
        <span
          style={{ width: `${share}%` }}
          className={clsx(
            "block h-full rounded-full",
            share >= NEARLY_SPENT ? "bg-danger" : share >= HIGH ? "bg-warning" : "bg-faint",
          )}
        />
      </span>
      <span className={clsx("text-right", used !== null && "text-ink")}>
        <span className="sr-only">{` ${t.used} `}</span>
        {used === null ? t.unknown : `${Math.round(used)}%`}
      </span>
      <span className="flex items-center gap-1 pl-1">
        {resets !== null && (
          <>
            <RotateCw className="size-2.5" />
            <span className="sr-only">{` ${t.resets} `}</span>
            <time dateTime={new Date(resets).toJSON()} title={`${t.resets} ${new Date(resets).toLocaleString(locale)}`}>
              {formatMoment(resets, Date.now(), locale)}
            </time>
          </>
        )}
      </span>
    </>
  );
}
