import { createContext, use, useRef } from "react";
import type { MemberState, Party, Session, Team } from "@/kernel";

/** What the parts of one workbench share. */
export interface Bench {
  lead: Session;
  /** As it was at the scrubber's step. */
  team: Team;
  /** The past, or an export, is shown. */
  readOnly: boolean;
  /** The task whose details are open. */
  selected: number | null;
  select(task: number | null): void;
  /** Puts the caret in the message box. */
  writeTo(party: Party): void;
}

export const BenchContext = createContext<Bench | null>(null);

export function useBench(): Bench {
  const bench = use(BenchContext);
  if (!bench) throw new Error("This component belongs inside a workbench");
  return bench;
}

const LEAD_STATES: Partial<Record<Session["state"], MemberState>> = { running: "working", waiting: "asking" };

/** Of the past, only the turns that the team began are known. */
export function leadState(lead: Session, team: Team, past: boolean): MemberState {
  if (past) return team.deliveries.some(({ to }) => to.type === "lead") ? "working" : "idle";
  // The members' requests wait in the lead's session too.
  if (lead.state === "waiting" && team.members.some(({ state }) => state === "asking")) return "idle";
  return LEAD_STATES[lead.state] ?? "idle";
}

/** For a menu with an item that moves the focus elsewhere, which the closing menu must not take back. */
export function useLeaving() {
  const leaving = useRef(false);
  return {
    leave(go: () => unknown) {
      leaving.current = true;
      go();
    },
    finalFocus() {
      const back = !leaving.current;
      leaving.current = false;
      return back;
    },
  };
}
