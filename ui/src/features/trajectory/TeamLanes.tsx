import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { useEffect } from "react";
import { ErrorNote, Loading } from "@/components/Status";
import { Monogram } from "@/features/harnesses/Monogram";
import { useHarnessName } from "@/features/harnesses/queries";
import { useLocale, useStrings } from "@/i18n";
import { commands, type SessionId, type Span, type TeamBar, type TeamTrack } from "@/kernel";
import { revealHidden } from "@/lib/text";
import { formatOffset, ticks } from "./axis";
import { cssColour, hueOf } from "./colours";
import { strings } from "./strings";
import { formatLength, nameOf } from "./words";

const LIVE_PAUSE = 1000;
/** About how many parts the ruler has. */
const TICKS = 6;
const GRID = "grid grid-cols-[calc(8em+28px)_1fr] pr-3";

interface TeamLanesProps {
  lead: SessionId;
  /** It changes whenever any of them begins or ends a turn. */
  version: string;
  /** Some child is at work, or about to be. */
  busy: boolean;
  /** The session whose own trajectory is below. */
  shown: SessionId;
  onShow(session: SessionId, span: Span | null): void;
}

/** The lead and each of its children as a lane, on an axis that runs while any of them works. */
export function TeamLanes({ lead, version, busy, shown, onShow }: TeamLanesProps) {
  const t = useStrings(strings);
  const { data, error, refetch } = useQuery({
    queryKey: ["team-trajectory", lead],
    queryFn: () => commands.trajectoryTeam(lead),
    refetchInterval: ({ state }) => (busy || state.data?.tracks.some(isRunning)) && LIVE_PAUSE,
    gcTime: 0,
  });
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new version is the reason to read again
  useEffect(() => void refetch(), [version]);
  if (error) return <ErrorNote error={error} onRetry={refetch} className="border-b p-3" />;
  if (!data) return <Loading className="border-b p-3" />;

  const end = Math.max(data.end, 1);
  const { step, times } = ticks({ from: 0, to: end }, TICKS, 1);
  const marks = times.filter((time) => time < end * 0.94);
  return (
    <section aria-label={t.team.title} className="mb-2 max-h-2/5 shrink-0 overflow-y-auto border-b pb-2 text-small">
      <div className={clsx(GRID, "h-7 items-center text-faint")}>
        <h3 className="truncate pl-3">{t.team.title}</h3>
        <div aria-hidden className="relative h-lh tabular-nums">
          {marks.map((time) => (
            <span key={time} className="absolute border-l pl-1" style={{ left: `${(time / end) * 100}%` }}>
              {formatOffset(time, step)}
            </span>
          ))}
        </div>
      </div>
      {data.tracks.map((track) => (
        <Lane
          key={track.session}
          track={track}
          name={track.session === lead ? t.team.lead : track.name}
          end={end}
          shown={track.session === shown}
          onShow={(span) => onShow(track.session, span)}
        />
      ))}
      {data.left_out > 0 && <p className="px-3 pt-1 text-faint">{t.team.leftOut(data.left_out)}</p>}
    </section>
  );
}

const isRunning = ({ bars }: TeamTrack) => bars.some(({ span }) => span.kind === "turn" && span.end === null);

interface LaneProps {
  track: TeamTrack;
  name: string;
  end: number;
  shown: boolean;
  onShow(span: Span | null): void;
}

function Lane({ track, name, end, shown, onShow }: LaneProps) {
  const locale = useLocale();
  const harness = useHarnessName(track.harness);
  const tip = ({ from, to, span }: TeamBar) =>
    [nameOf(span, locale), revealHidden(span.label), formatLength(to - from, locale)].filter(Boolean).join(" · ");
  return (
    <div data-testid="team-lane" className={clsx(GRID, "h-7", shown && "bg-selected")}>
      <button
        type="button"
        aria-pressed={shown}
        title={`${name} · ${harness}`}
        className={clsx(
          "flex min-w-0 items-center gap-1.5 rounded-md pr-2 pl-3 -outline-offset-2",
          !shown && "text-soft hover:text-ink",
        )}
        onClick={() => onShow(null)}
      >
        <Monogram name={harness} />
        <span className="truncate">{name || harness}</span>
      </button>
      {/* For the pointer. The keyboard reaches every span through the button, and then the chart below. */}
      <div aria-hidden className="relative">
        {track.bars.map((bar) => {
          const { from, to, span } = bar;
          const isTurn = span.kind === "turn";
          return (
            // biome-ignore lint/a11y/noStaticElementInteractions: as above
            // biome-ignore lint/a11y/useKeyWithClickEvents: as above
            <span
              key={span.id}
              data-kind={span.kind}
              title={tip(bar)}
              className={clsx(
                "absolute min-w-0.5 cursor-pointer hover:outline hover:outline-ink",
                isTurn
                  ? "inset-y-1 rounded-sm opacity-30"
                  : span.kind === "latency"
                    ? "inset-y-3"
                    : "inset-y-2 rounded-xs",
              )}
              style={{
                left: `${(from / end) * 100}%`,
                width: `${((to - from) / end) * 100}%`,
                background: cssColour(hueOf(span)),
              }}
              onClick={() => onShow(span)}
            />
          );
        })}
      </div>
    </div>
  );
}
