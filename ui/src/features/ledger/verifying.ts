// A run lasts for as long as its stream is open, so that is kept here, and outlasts a look at another tab.

import { create } from "zustand";
import { toastError } from "@/components/Toasts";
import type { Owner } from "@/features/panel/owner";
import { type CheckResult, commands, type GateRun, type ReinsError, watch } from "@/kernel";
import { refreshLedger } from "./queries";

interface Run {
  results: CheckResult[];
  stop(): void;
}

const useRuns = create<Record<string, Run | undefined>>(() => ({}));

const keyOf = (cwd: string, task: number) => `${task} ${cwd}`;

export const useRun = (cwd: string, task: number) => useRuns((runs) => runs[keyOf(cwd, task)]);

export function verify({ cwd, session }: Owner, task: number) {
  const key = keyOf(cwd, task);
  if (useRuns.getState()[key]) return;
  const show = (results: CheckResult[]) => useRuns.setState({ [key]: { results, stop: () => end(null) } });
  async function end(problem: ReinsError | null) {
    close();
    if (problem) toastError(problem);
    await refreshLedger(cwd);
    useRuns.setState({ [key]: undefined });
  }
  show([]);
  // A stream that breaks is not opened again, which would run the commands a second time.
  const close = watch<GateRun>(
    (channel) => commands.ledgerVerify(cwd, session, task, channel),
    (run) => (run.verdict === "running" ? show(run.results) : end(run.problem)),
    (error) => error && end(error),
  );
}
