import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { commands, type RuleQuery } from "@/kernel";
import { queryClient } from "@/lib/queryClient";

/** The files are edited outside Reins too, so they are read at each look. */
export const useRules = (cwd: string | null, query: RuleQuery | null = null) =>
  useQuery({
    queryKey: ["rules", cwd, query],
    queryFn: () => commands.rulesRead(cwd, query),
    placeholderData: keepPreviousData,
    staleTime: 0,
    gcTime: 0,
    refetchOnWindowFocus: "always",
  });

/** What is installed in harnesses' own files may be out of date now. */
export function refreshRules() {
  queryClient.invalidateQueries({ queryKey: ["install"] });
  return queryClient.invalidateQueries({ queryKey: ["rules"] });
}
