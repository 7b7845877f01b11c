import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { toast } from "@/components/Toasts";
import { useProjects } from "@/features/projects/queries";
import { useSavedSettings } from "@/features/settings/settings";
import { useLocale } from "@/i18n";
import { commands, type McpChange } from "@/kernel";
import { queryClient } from "@/lib/queryClient";
import { strings } from "./strings";

/** The key follows changes that are made in the file, by hand or by another process. */
export function useServers() {
  const settings = useSavedSettings(({ settings }) => JSON.stringify(settings.mcp));
  const projects = useProjects().data?.length;
  return useQuery({
    queryKey: ["mcp", settings, projects],
    queryFn: commands.mcpList,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
}

export const refreshServers = () => queryClient.invalidateQueries({ queryKey: ["mcp"] });

/** Not a mutation of the query client, whose cache would hold on to a secret. */
export async function changeServer(change: McpChange) {
  const problem = await commands.mcpChange(change);
  if (problem) toast({ text: strings[useLocale.getState()].secretStays(problem) });
  if (change.action !== "switch") await forgetTest(change.name);
  await refreshServers();
}

const testOf = (name: string) => ({ queryKey: ["mcp-test", name], queryFn: () => commands.mcpTest(name, null) });

/** A test starts the server, so only `startTest` runs one. */
export const useTest = (name: string) => useQuery({ ...testOf(name), enabled: false });

export async function startTest(name: string) {
  await forgetTest(name);
  await queryClient.prefetchQuery({ ...testOf(name), staleTime: 0 });
}

const forgetTest = (name: string) => queryClient.resetQueries({ queryKey: testOf(name).queryKey });
