// How the steps of a run stand. Every function here is pure.

import type { StepRun, WorkflowStatus, WorkflowStep } from "@/kernel";

export type Standing =
  | "pending"
  | "running"
  | "fixing"
  | "waiting"
  | "interrupted"
  | "passed"
  | "skipped"
  | "failed"
  | "tolerated"
  | "cancelled"
  | "blocked";

export function standingOf({ step, progress: { task, skipped } }: StepRun, status: WorkflowStatus): Standing {
  switch (task.state) {
    case "pending":
      return status === "interrupted" && task.started_at !== null ? "interrupted" : "pending";
    case "waiting":
      return "waiting";
    case "done":
      return skipped ? "skipped" : "passed";
    case "failed":
      return step.may_fail ? "tolerated" : "failed";
    case "cancelled":
      return task.started_at === null ? "blocked" : "cancelled";
    default:
      return task.briefing === "repair" ? "fixing" : "running";
  }
}

export const isLive = (standing: Standing) => standing === "running" || standing === "fixing" || standing === "waiting";

/** The steps that need it can go on. */
export const isSettled = (standing: Standing) =>
  standing === "passed" || standing === "skipped" || standing === "tolerated";

const URGENCY: Standing[] = ["waiting", "failed", "fixing", "running", "interrupted", "cancelled"];

/** The place of the step that is shown until the user picks one: the most urgent, or else the last that ran. */
export function mostTelling(standings: Standing[]): number {
  const urgent = URGENCY.find((standing) => standings.includes(standing));
  if (urgent) return standings.indexOf(urgent);
  return Math.max(
    0,
    standings.findLastIndex((standing) => standing === "passed" || standing === "tolerated"),
  );
}

/** Steps are numbered from 1, as tasks are. A file with mistakes may name a step that it lacks. */
export const numbersOf = (steps: WorkflowStep[], ids: string[]) =>
  ids.map((id) => steps.findIndex((step) => step.id === id) + 1).filter(Boolean);
