import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { commands, type HookChange } from "@/kernel";
import { queryClient } from "@/lib/queryClient";

/** Nothing announces a change that is made in either file by hand. */
const REREAD_MS = 3000;

export const useHooks = (project: string | null) =>
  useQuery({
    queryKey: ["hooks", project],
    queryFn: () => commands.hookList(project),
    placeholderData: keepPreviousData,
    refetchInterval: REREAD_MS,
    gcTime: 0,
  });

export async function changeHook(change: HookChange) {
  await commands.hookChange(change);
  await queryClient.invalidateQueries({ queryKey: ["hooks"] });
}
