// What is learnt by starting a harness. Nothing here runs until a list of harnesses is in view.

import { useQuery } from "@tanstack/react-query";
import { refreshHarnesses, refreshOptions } from "@/features/harnesses/queries";
import { commands, type HarnessId, type HarnessInfo } from "@/kernel";
import { queryClient } from "@/lib/queryClient";

export function useVersion({ id, path, version, verified }: HarnessInfo): string | null {
  const asked = useQuery({
    queryKey: ["probes", id, "version", path],
    queryFn: () => commands.harnessVersion(id),
    enabled: verified && path !== null && version === null,
  });
  return version ?? asked.data ?? null;
}

let lastInLine: Promise<unknown> = Promise.resolve();

/** One at a time, which leaves the kernel room for what the user asks for. Leaving the page drops those that wait. */
function inTurn<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  const start = () => (signal.aborted ? Promise.reject(signal.reason) : work());
  const done = lastInLine.then(start, start);
  lastInLine = done;
  return done;
}

export function useCheck(harness: HarnessInfo, account: string | null) {
  return useQuery({
    queryKey: ["probes", harness.id, "check", harness.path, account],
    queryFn({ queryKey, signal }) {
      const check = () => commands.harnessCheck(harness.id, account);
      const isFirst = queryClient.getQueryData(queryKey) === undefined;
      return isFirst && account === null ? inTurn(signal, check) : check();
    },
    enabled: harness.installed,
  });
}

export type Check = ReturnType<typeof useCheck>;

/** After anything that may have changed how a harness answers. */
export async function examineAgain(id: HarnessId) {
  await refreshHarnesses();
  refreshOptions(id);
  queryClient.invalidateQueries({ queryKey: ["probes", id] });
}
