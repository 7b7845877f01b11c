import clsx from "clsx";
import { FileDiff, GitBranch, GitMerge, Plus, UserPlus } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/Button";
import { Menu, MenuItem } from "@/components/Menu";
import { openTeamDialog } from "@/features/roles/open";
import { useStrings } from "@/i18n";
import { formatCost } from "@/i18n/format";
import { useBench, useLeaving } from "./bench";
import { askForBudget, askForTask } from "./dialogs";
import { mergeBranch, reviewBranch } from "./open";
import { MOST_MEMBERS, membersOf } from "./parts";
import { strings } from "./strings";

const MINUTE = 60_000;
/** A meter warns from this share of its limit. */
const NEARLY_SPENT = 0.8;

/** The budget, and what can be added to the team or taken from it. */
export function Toolbar({ tabs }: { tabs: ReactNode }) {
  const t = useStrings(strings);
  const { lead, team, readOnly } = useBench();
  const { budget, spent, branch } = team;
  const caption = (words: string) => !tabs && words;
  const { leave, finalFocus } = useLeaving();
  const costLimit = budget.cost_usd ?? 0;
  return (
    <div className="flex shrink-0 flex-wrap items-center gap-1 border-b p-1.5">
      <button
        type="button"
        data-testid="budget"
        disabled={readOnly}
        title={readOnly ? undefined : t.editBudget}
        className="flex min-w-0 @max-3xl:w-full @md:gap-6 gap-4 rounded-lg px-2 py-1 enabled:hover:bg-hover"
        onClick={() => askForBudget(lead.id, team)}
      >
        <Meter
          label={t.meters.turns}
          used={`${spent.turns}`}
          limit={`${budget.turns}`}
          share={spent.turns / budget.turns}
        />
        <Meter
          label={t.meters.time}
          used={`${Math.floor(spent.millis / MINUTE)}`}
          limit={t.minutes(budget.minutes)}
          share={spent.millis / MINUTE / budget.minutes}
        />
        <Meter
          label={t.meters.cost}
          used={spent.cost_usd === null ? "–" : formatCost(spent.cost_usd)}
          limit={`$${costLimit}`}
          share={(spent.cost_usd ?? 0) / costLimit}
        />
      </button>
      {tabs && <div className="@3xl:ml-auto">{tabs}</div>}
      {/* Its room is kept, so that nothing moves under the scrubber. */}
      <div className={clsx("flex", tabs ? "@max-3xl:ml-auto" : "ml-auto", readOnly && "invisible")}>
        <Button variant="ghost" aria-label={t.addTask} title={t.addTask} onClick={() => askForTask(lead.id)}>
          <Plus className="size-3.5" />
          {caption(t.task)}
        </Button>
        <Button
          variant="ghost"
          aria-label={t.addMember}
          title={t.addMember}
          disabled={membersOf(team).length >= MOST_MEMBERS}
          onClick={() => openTeamDialog(lead.id)}
        >
          <UserPlus className="size-3.5" />
          {caption(t.member)}
        </Button>
        {branch && (
          <Menu
            align="end"
            finalFocus={finalFocus}
            trigger={
              <Button variant="ghost" aria-label={t.branch(branch.name)} title={t.branch(branch.name)}>
                <GitBranch className="size-3.5" />
                {caption(t.branchShort)}
              </Button>
            }
          >
            <p aria-hidden className="truncate px-2 py-1 font-mono text-faint text-small">
              {branch.name}
            </p>
            <MenuItem icon={FileDiff} onClick={() => leave(() => reviewBranch(branch.session))}>
              {t.reviewBranch}
            </MenuItem>
            <MenuItem icon={GitMerge} onClick={() => mergeBranch(branch.session)}>
              {t.mergeBranch}
            </MenuItem>
          </Menu>
        )}
      </div>
    </div>
  );
}

function Meter({ label, used, limit, share }: { label: string; used: string; limit: string; share: number }) {
  return (
    <span className="flex @xl:min-w-26 grow flex-col gap-1 text-small">
      <span className="flex flex-wrap justify-between gap-x-2 whitespace-nowrap text-faint">
        <span className="@max-sm:w-full text-left">{label} </span>
        <span className="tabular-nums">
          <span className="text-ink">{used}</span>
          {` / ${limit}`}
        </span>
      </span>
      <span className="h-0.75 rounded-full bg-line">
        <span
          className={clsx("block h-full rounded-full", share >= NEARLY_SPENT ? "bg-warning" : "bg-soft")}
          style={{ width: share > 0 ? `max(3px, ${Math.min(100, 100 * share)}%)` : 0 }}
        />
      </span>
    </span>
  );
}
