import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import type { Owner } from "@/features/panel/owner";
import { commands, type LedgerChange, type LongTask, type TaskAction } from "@/kernel";
import { queryClient } from "@/lib/queryClient";

/** Under the project's files, so that it is read again after a turn or an undo. */
const keyOf = (cwd: string) => ["files", cwd, "ledger"];

export const refreshLedger = (cwd: string) => queryClient.invalidateQueries({ queryKey: keyOf(cwd) });

/** Nothing watches the files, so evidence is judged again on a return from an editor. */
export function useLedger({ cwd, session }: Owner, task: number | null, enabled = true) {
  useEffect(() => {
    const refresh = () => refreshLedger(cwd);
    addEventListener("focus", refresh);
    return () => removeEventListener("focus", refresh);
  }, [cwd]);
  return useQuery({
    queryKey: [...keyOf(cwd), session, task],
    queryFn: () => commands.ledgerRead(cwd, session, task),
    enabled,
    staleTime: 0,
    refetchOnWindowFocus: false,
    gcTime: 0,
  });
}

/** Returns once the page has the result. A refusal too may mean that what is shown is out of date. */
export async function change(cwd: string, wanted: LedgerChange) {
  try {
    return await commands.ledgerChange(cwd, wanted);
  } finally {
    await refreshLedger(cwd);
  }
}

export const act = (cwd: string, task: number, action: TaskAction) => change(cwd, { type: "act", task, action });

export function stateOf({ task }: LongTask) {
  const { state } = task.progress;
  return state === "pending" || state === "done" || state === "cancelled" ? state : "working";
}

export const isOpen = (long: LongTask) => stateOf(long) === "pending" || stateOf(long) === "working";

export const numbers = (tasks: number[]) => tasks.map((task) => `#${task}`).join(", ");
