// What the workbench reads off a team. Every function here is pure.

import type { Member, Party, Spent, Task, Team } from "@/kernel";

export const MOST_MEMBERS = 6;

export const LEAD: Party = { type: "lead" };

export const partyOf = (member: number): Party => ({ type: "member", member });

export const memberOf = (team: Team, id: number | null) => team.members.find((member) => member.id === id);

/** Delegates share the graph, but are shown in the timeline. */
export const membersOf = (team: Team) => team.members.filter(({ delegate, state }) => !delegate && state !== "removed");

export const tasksOf = (team: Team) => team.tasks.filter(({ progress }) => !memberOf(team, progress.owner)?.delegate);

export const hasEnded = ({ progress: { state } }: Task) =>
  state === "done" || state === "failed" || state === "cancelled";

/** Cancelled tasks are no longer part of the work. */
export function progressOf(team: Team) {
  const tasks = tasksOf(team).filter(({ progress }) => progress.state !== "cancelled");
  return { tasks, done: tasks.filter(({ progress }) => progress.state === "done").length };
}

/** Those who have left keep a lane for as long as it has tasks. */
export function lanesOf(team: Team): { member: Member; tasks: Task[] }[] {
  return team.members
    .filter(({ delegate }) => !delegate)
    .map((member) => ({ member, tasks: team.tasks.filter(({ progress }) => progress.owner === member.id) }))
    .filter(({ member, tasks }) => member.state !== "removed" || tasks.length > 0);
}

/** What the team's count holds beyond its members: the lead's turns that the team began. */
export function leadSpent(team: Team): Pick<Spent, "turns" | "cost_usd"> {
  const members = team.members.filter(({ delegate }) => !delegate);
  const rest = (of: (spent: Spent) => number | null) =>
    members.reduce((left, { spent }) => left - (of(spent) ?? 0), of(team.spent) ?? 0);
  const cost = rest((spent) => spent.cost_usd);
  // Less is what rounding leaves.
  return { turns: rest((spent) => spent.turns), cost_usd: cost > 1e-9 ? cost : null };
}

/** The tasks that are cancelled along with one. A conflict's task and the task that it resolves go together. */
export function dependantsOf(team: Team, id: number): Task[] {
  const found = new Set([id]);
  const left = team.tasks.filter(({ progress }) => progress.state !== "done" && progress.state !== "cancelled");
  for (const gone of found) {
    for (const task of left) {
      if (task.spec.needs.includes(gone) || task.resolves === gone) found.add(task.id);
      if (task.id === gone && task.resolves !== null) found.add(task.resolves);
    }
  }
  return left.filter((task) => task.id !== id && found.has(task.id));
}

export const isOutOfBudget = ({ pause }: Team) => pause === "turns" || pause === "time" || pause === "cost";
