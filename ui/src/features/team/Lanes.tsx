// The lead and the members, each with a lane of its tasks.

import clsx from "clsx";
import { ArrowLeftRight, Ellipsis, Inbox, MessageSquare, RotateCw, UserMinus } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "@/components/Button";
import { Menu, MenuItem, MenuSeparator } from "@/components/Menu";
import { isReplayed } from "@/features/export/replayed";
import { useHarnessName } from "@/features/harnesses/queries";
import { useStrings } from "@/i18n";
import { formatCost } from "@/i18n/format";
import type { Member, MemberState, Party, SessionConfig, SessionId, Spent, Task } from "@/kernel";
import { leadState, useBench, useLeaving } from "./bench";
import { askToRemove, askToReplace } from "./dialogs";
import { openChild } from "./open";
import { LEAD, lanesOf, leadSpent, partyOf, tasksOf } from "./parts";
import { MemberBadge, PartyMark, TaskSign, usePartyName } from "./signs";
import { strings } from "./strings";
import { steer } from "./useTeam";

export function Lanes() {
  const t = useStrings(strings);
  const { lead, team, readOnly, writeTo } = useBench();
  const unowned = tasksOf(team).filter(({ progress }) => progress.owner === null);
  return (
    <ul aria-label={t.members} className="@container shrink-0 divide-y">
      <Lane
        tasks={[]}
        end={
          !readOnly && (
            <IconButton small icon={MessageSquare} label={t.messageTo(t.parties.lead)} onClick={() => writeTo(LEAD)} />
          )
        }
      >
        <Card
          party={LEAD}
          session={lead.id}
          config={lead.config}
          state={leadState(lead, team, readOnly)}
          spent={leadSpent(team)}
        />
      </Lane>
      {lanesOf(team).map(({ member, tasks }) => (
        <Lane key={member.id} tasks={tasks} end={!readOnly && member.state !== "removed" && <More member={member} />}>
          <Card
            party={partyOf(member.id)}
            session={member.session}
            job={member.spec.role}
            config={member.spec.config}
            state={member.state}
            spent={member.spent}
          />
        </Lane>
      ))}
      {unowned.length > 0 && (
        <Lane tasks={unowned} end={null}>
          <p className="flex h-10 items-center gap-2.5 px-2 text-caption text-soft">
            <span className="grid size-7 place-items-center rounded-full border border-line-strong border-dashed">
              <Inbox className="size-3.5" />
            </span>
            {t.unassigned}
          </p>
        </Lane>
      )}
    </ul>
  );
}

function Lane({ tasks, end, children }: { tasks: Task[]; end: ReactNode; children: ReactNode }) {
  return (
    <li
      data-testid="lane"
      className="grid @xl:grid-cols-[19rem_minmax(0,1fr)_auto] grid-cols-[minmax(0,1fr)_auto] items-start gap-x-2 px-1.5 @max-xl:py-1 py-0.5"
    >
      {children}
      <div className="@max-xl:order-last @max-xl:col-span-2 flex min-w-0 flex-wrap gap-1.5 @max-xl:py-1 py-2 @max-xl:pl-11.5 @max-xl:empty:hidden">
        {tasks.map((task) => (
          <TaskChip key={task.id} task={task} />
        ))}
      </div>
      <div className="flex h-10 w-7 items-center">{end}</div>
    </li>
  );
}

interface CardProps {
  party: Party;
  session: SessionId;
  job?: string;
  config: SessionConfig;
  state: MemberState;
  spent: Pick<Spent, "turns" | "cost_usd">;
}

function Card({ party, session, job, config, state, spent }: CardProps) {
  const t = useStrings(strings);
  const { lead, team } = useBench();
  const name = usePartyName(team)(party);
  const harness = useHarnessName(config.harness);
  const about = [job?.toLowerCase() !== name.toLowerCase() && job, harness, config.model].filter(Boolean).join(" · ");
  // An export lists its sessions itself, and has no panes.
  const opens = !isReplayed(lead.id) && state !== "starting";
  return (
    <button
      type="button"
      data-testid="member-card"
      data-state={state}
      disabled={!opens}
      title={opens ? t.openSession(name) : undefined}
      className="flex min-h-10 min-w-0 items-center gap-2.5 rounded-lg px-2 py-0.5 text-left leading-tight enabled:hover:bg-hover"
      onClick={() => openChild(session)}
    >
      <PartyMark team={team} party={party} size="large" state={state} />
      <span className="grid min-w-0 flex-1 grid-cols-[minmax(0,1fr)_auto] items-baseline gap-x-2 gap-y-0.5">
        <span className="truncate font-medium text-caption">{name}</span>
        <span className="flex justify-end">
          <MemberBadge state={state} />
        </span>
        <span className="truncate text-faint text-small">{about}</span>
        <span
          title={party.type === "lead" ? t.leadCost : t.turns(spent.turns)}
          className="text-right text-faint text-small tabular-nums"
        >
          {spent.cost_usd === null ? spent.turns > 0 && t.turns(spent.turns) : formatCost(spent.cost_usd)}
        </span>
      </span>
    </button>
  );
}

export function TaskChip({ task: { id, spec, progress } }: { task: Task }) {
  const { selected, select } = useBench();
  return (
    <button
      type="button"
      data-chip={id}
      aria-pressed={id === selected}
      title={spec.title}
      className="flex min-h-6 min-w-0 max-w-56 items-center gap-1.5 rounded-md border bg-card pr-2 pl-1.5 text-small hover:border-ink/30 aria-pressed:border-ink/70"
      onClick={() => select(id === selected ? null : id)}
    >
      <TaskSign state={progress.state} />
      <span className="text-faint tabular-nums">{`#${id}`} </span>
      <span className={clsx("truncate", progress.state === "cancelled" && "text-faint line-through")}>
        {spec.title}
      </span>
    </button>
  );
}

function More({ member }: { member: Member }) {
  const t = useStrings(strings);
  const { lead, writeTo } = useBench();
  const { leave, finalFocus } = useLeaving();
  return (
    <Menu
      align="end"
      finalFocus={finalFocus}
      trigger={<IconButton small icon={Ellipsis} label={t.memberMenu(member.spec.name)} />}
    >
      <MenuItem icon={MessageSquare} onClick={() => leave(() => writeTo(partyOf(member.id)))}>
        {t.writeTo}
      </MenuItem>
      {member.state === "failed" && (
        <MenuItem icon={RotateCw} onClick={() => steer(lead.id, { type: "retry_member", member: member.id })}>
          {t.retry}
        </MenuItem>
      )}
      <MenuItem icon={ArrowLeftRight} onClick={() => askToReplace(lead, member)}>
        {t.replaceWith}
      </MenuItem>
      <MenuSeparator />
      <MenuItem icon={UserMinus} onClick={() => askToRemove(lead.id, member)}>
        {t.remove}
      </MenuItem>
    </Menu>
  );
}
