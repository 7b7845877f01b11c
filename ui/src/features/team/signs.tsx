// How states and parties look, in the workbench and in the timeline.

import clsx from "clsx";
import {
  CircleCheck,
  CircleDashed,
  CircleDot,
  CircleSlash,
  CircleX,
  Crown,
  GitMerge,
  Hourglass,
  ListChecks,
  type LucideIcon,
  TriangleAlert,
  User,
  Workflow,
} from "lucide-react";
import { useStrings } from "@/i18n";
import { useKernelWords } from "@/i18n/kernel";
import type { MemberState, Party, TaskProblem, TaskState, Team } from "@/kernel";
import { memberOf } from "./parts";
import { strings } from "./strings";

export const TASK_LOOKS: Record<TaskState, { icon: LucideIcon; text: string; fill: string }> = {
  pending: { icon: CircleDashed, text: "text-faint", fill: "bg-line-strong" },
  working: { icon: CircleDot, text: "text-link", fill: "bg-link" },
  waiting: { icon: Hourglass, text: "text-warning", fill: "bg-warning" },
  checking: { icon: ListChecks, text: "text-link", fill: "bg-link" },
  merging: { icon: GitMerge, text: "text-link", fill: "bg-link" },
  conflicted: { icon: TriangleAlert, text: "text-warning", fill: "bg-warning" },
  done: { icon: CircleCheck, text: "text-success", fill: "bg-success" },
  failed: { icon: CircleX, text: "text-danger", fill: "bg-danger" },
  cancelled: { icon: CircleSlash, text: "text-faint", fill: "bg-line" },
};

const MEMBER_LOOKS: Record<MemberState, { text: string; dot: string | null }> = {
  starting: { text: "text-faint", dot: null },
  idle: { text: "text-faint", dot: null },
  working: { text: "text-link", dot: "bg-link" },
  asking: { text: "text-waiting", dot: "bg-waiting" },
  failed: { text: "text-danger", dot: "bg-danger" },
  removed: { text: "text-faint", dot: null },
};

export function TaskSign({ state }: { state: TaskState }) {
  const t = useStrings(strings);
  const { icon: Icon, text } = TASK_LOOKS[state];
  return <Icon role="img" aria-label={t.taskStates[state]} className={clsx("size-3.5", text)} />;
}

export function TaskBadge({ state }: { state: TaskState }) {
  const t = useStrings(strings);
  const { icon: Icon, text } = TASK_LOOKS[state];
  return (
    <span className={clsx("flex shrink-0 items-center gap-1 text-small", text)}>
      <Icon className="size-3.5" />
      {t.taskStates[state]}
    </span>
  );
}

export function MemberBadge({ state }: { state: MemberState }) {
  const t = useStrings(strings);
  return <span className={clsx("shrink-0 text-small", MEMBER_LOOKS[state].text)}>{t.memberStates[state]}</span>;
}

const COLOURS = ["--chart-1", "--chart-2", "--chart-3", "--chart-4", "--chart-5", "--chart-rest"];
const PARTY_ICONS = { user: User, lead: Crown, reins: Workflow };
const SIZES = { small: "size-4.5 text-[9px]", medium: "size-5.5 text-[10px]", large: "size-7 text-[12px]" };

interface PartyMarkProps {
  team: Team;
  party: Party;
  size?: keyof typeof SIZES;
  /** Adds a dot, unless nothing is going on. */
  state?: MemberState;
}

/** A member's initial on a colour of its own. It is round, where a harness's mark is square. */
export function PartyMark({ team, party, size = "small", state }: PartyMarkProps) {
  const member = party.type === "member" ? memberOf(team, party.member) : undefined;
  const Icon = party.type === "member" ? null : PARTY_ICONS[party.type];
  const place = team.members.filter(({ delegate }) => !delegate).findIndex(({ id }) => id === member?.id);
  const colour = COLOURS[place % COLOURS.length];
  const dot = state && MEMBER_LOOKS[state].dot;
  return (
    <span
      aria-hidden
      // As generated content, the letter stays out of copied text.
      data-initial={[...(member?.spec.name ?? "")][0]?.toUpperCase()}
      className={clsx(
        "relative grid shrink-0 place-items-center rounded-full font-semibold text-ink leading-none",
        Icon ? "bg-selected" : "after:relative after:content-[attr(data-initial)]",
        SIZES[size],
      )}
    >
      {Icon ? (
        <Icon className={clsx("text-soft", size === "large" ? "size-3.5" : "size-3")} />
      ) : (
        <span
          className="absolute inset-0 rounded-full opacity-30"
          style={{ background: `var(${colour ?? "--chart-rest"})` }}
        />
      )}
      {dot && (
        <span
          className={clsx("absolute -right-px -bottom-px size-2 rounded-full shadow-[0_0_0_2px_var(--inset)]", dot)}
        />
      )}
    </span>
  );
}

export function usePartyName(team: Team | null): (party: Party) => string {
  const t = useStrings(strings);
  return (party) =>
    party.type === "member"
      ? ((team && memberOf(team, party.member)?.spec.name) ?? t.member)
      : party.type === "reins"
        ? "Reins"
        : t.parties[party.type];
}

export function useProblemText(): (problem: TaskProblem) => string {
  const { problems } = useStrings(strings);
  const kernelWords = useKernelWords();
  return (problem) => {
    switch (problem.type) {
      case "turns_failed":
      case "broken":
        return problems[problem.type](kernelWords(problem.message));
      case "gave_up":
        return problems.gave_up(problem.reason);
      case "need_cancelled":
        return problems.need_cancelled(problem.need);
      case "conflict":
        return problems.conflict(problem.files.join(", "));
      default:
        return problems[problem.type];
    }
  };
}
