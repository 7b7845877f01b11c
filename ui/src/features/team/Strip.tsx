import clsx from "clsx";
import { Pause, Play } from "lucide-react";
import { IconButton } from "@/components/Button";
import { Badge } from "@/components/Status";
import { isReplayed } from "@/features/export/replayed";
import { useStrings } from "@/i18n";
import { formatCost } from "@/i18n/format";
import type { Session, Team } from "@/kernel";
import { labels } from "./actions";
import { leadState } from "./bench";
import { askForBudget } from "./dialogs";
import { isOutOfBudget, LEAD, membersOf, partyOf, progressOf } from "./parts";
import { PartyMark, TASK_LOOKS } from "./signs";
import { strings } from "./strings";
import { steer } from "./useTeam";

/** With more tasks, their segments run together. */
const MOST_SEGMENTS = 16;

/** The team at a glance: who works, how far it is, and what it has cost. */
export function Glance({ lead, team, past }: { lead: Session; team: Team; past: boolean }) {
  const t = useStrings(strings);
  const members = membersOf(team);
  const { tasks, done } = progressOf(team);
  const stuck = team.troubles.length > 0 || members.some(({ state }) => state === "failed" || state === "asking");
  const held = team.pause !== null || stuck;
  return (
    <>
      <span className="flex shrink-0 @md:gap-1 gap-0.5">
        <PartyMark team={team} party={LEAD} size="medium" state={leadState(lead, team, past || isReplayed(lead.id))} />
        {members.map(({ id, spec, state }) => (
          <span key={id} title={`${spec.name} · ${t.memberStates[state]}`}>
            <PartyMark team={team} party={partyOf(id)} size="medium" state={state} />
          </span>
        ))}
      </span>
      {tasks.length > 0 && (
        <span
          className={clsx(
            "@max-lg:hidden ml-1 flex h-1.5 w-28 shrink-0 overflow-hidden rounded-full",
            tasks.length <= MOST_SEGMENTS && "gap-0.5",
          )}
        >
          {tasks.map(({ id, progress }) => (
            <span key={id} className={clsx("flex-1", TASK_LOOKS[progress.state].fill)} />
          ))}
        </span>
      )}
      <span className="truncate text-small text-soft tabular-nums">
        {tasks.length > 0 ? t.progress(done, tasks.length) : t.noTasks}
      </span>
      {held && <Badge tone="warning">{team.pause ? t.paused : t.needsYou}</Badge>}
      {team.spent.cost_usd !== null && (
        <span
          className={clsx(
            "ml-auto shrink-0 text-faint text-small tabular-nums",
            held ? "@max-md:hidden" : "@max-xs:hidden",
          )}
        >
          {formatCost(team.spent.cost_usd)}
        </span>
      )}
    </>
  );
}

export function PauseButton({ lead, team, past }: { lead: Session; team: Team; past: boolean }) {
  const words = useStrings(labels);
  const paused = team.pause !== null;
  const toggle = () =>
    isOutOfBudget(team) ? askForBudget(lead.id, team) : steer(lead.id, { type: paused ? "resume" : "pause" });
  return (
    <IconButton
      icon={paused ? Play : Pause}
      label={paused ? words.resume : words.pause}
      className="*:size-3.5"
      disabled={past}
      onClick={toggle}
    />
  );
}
