import { useEffect, useLayoutEffect, useRef, useState } from "react";
import { useStore } from "zustand";
import { ErrorNote, Loading } from "@/components/Status";
import { isReplayed } from "@/features/export/replayed";
import { openChild } from "@/features/team/open";
import { useTeam } from "@/features/team/useTeam";
import { revealItem } from "@/features/timeline/reveal";
import { type SessionId, type Span, toReinsError } from "@/kernel";
import { Chart } from "./Chart";
import { Inspector } from "./Inspector";
import { ModelContext, TrajectoryModel } from "./model";
import { Overview } from "./Overview";
import { TeamLanes } from "./TeamLanes";
import { Toolbar } from "./Toolbar";
import { Transport } from "./Transport";

interface TrajectoryProps {
  session: SessionId;
  /** Shows an item in the chat. */
  onReveal(item: number): void;
  /** It keeps its place, and does no work. */
  hidden?: boolean;
  /** Each time that this rises, the chart takes the focus. */
  focusCount?: number;
}

/** A session on a time axis. It fills a flex column. */
export const Trajectory = (props: TrajectoryProps) => <WithChildren key={props.session} {...props} />;

/** A lead has everyone's lanes on top, and under them the trajectory of whoever is chosen there. */
function WithChildren(props: TrajectoryProps) {
  const { session: lead, hidden } = props;
  const { team } = useTeam(hidden ? null : lead);
  // A member is given its lead's team.
  const leads = team !== null && team.members.length > 0 && team.members.every(({ session }) => session !== lead);
  const [chosen, setChosen] = useState<{ session: SessionId; span: Span | null }>({ session: lead, span: null });
  const [turns, setTurns] = useState(0);
  const { session } = chosen;

  function reveal(item: number) {
    if (session === lead) props.onReveal(item);
    else if (!isReplayed(session)) openChild(session).then(() => revealItem(session, item));
  }

  return (
    <div className="flex min-h-0 min-w-0 flex-1 flex-col">
      {leads && (
        <TeamLanes
          lead={lead}
          version={`${team.step} ${turns}`}
          busy={team.deliveries.length > 0 || team.tasks.some(({ progress }) => progress.state === "checking")}
          shown={session}
          onShow={(session, span) => setChosen({ session, span })}
        />
      )}
      <OneSession key={session} {...props} session={session} chosen={chosen} onReveal={reveal} onTurns={setTurns} />
    </div>
  );
}

interface OneSessionProps extends TrajectoryProps {
  /** A new object for each choice. */
  chosen: { span: Span | null };
  onTurns(turns: number): void;
}

function OneSession({ session, onReveal, hidden, focusCount = 0, chosen, onTurns }: OneSessionProps) {
  const reveal = useRef(onReveal);
  useLayoutEffect(() => {
    reveal.current = onReveal;
  });
  const [model] = useState(() => new TrajectoryModel(session, (item) => reveal.current(item)));
  useEffect(() => (hidden ? undefined : model.show()), [model, hidden]);

  const ready = useStore(model.feed.store, ({ extent, page }) => extent !== null && page !== null);
  const error = useStore(model.feed.store, (state) => state.error);
  const search = useRef<HTMLInputElement>(null);
  const chart = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (ready && focusCount > 0) chart.current?.focus({ preventScroll: true });
  }, [ready, focusCount]);
  useEffect(() => {
    if (ready && chosen.span) model.select(chosen.span);
  }, [ready, model, chosen]);
  const turns = useStore(model.feed.store, ({ extent }) => extent?.turns ?? 0);
  useEffect(() => onTurns(turns), [onTurns, turns]);

  if (!ready) return error ? <ErrorNote error={error} className="m-auto p-4" /> : <Loading className="m-auto" />;
  return (
    <ModelContext value={model}>
      <div
        data-testid="trajectory"
        className="@container flex min-h-0 min-w-0 flex-1 flex-col overflow-y-auto overflow-x-hidden"
      >
        <Toolbar search={search} focusChart={() => chart.current?.focus()} />
        {/* A lost connection has its own banner. */}
        {error !== null && toReinsError(error).code !== "disconnected" && (
          <ErrorNote error={error} onRetry={model.feed.retry} className="px-3 pb-2" />
        )}
        <Overview />
        <Chart surface={chart} focusSearch={() => search.current?.focus()} />
        <Transport />
        <Inspector />
      </div>
    </ModelContext>
  );
}
