import { useQuery } from "@tanstack/react-query";
import { commands } from "@/kernel";
import { queryClient } from "@/lib/queryClient";

/** Read whenever it is wanted again, since a manifest can be edited on disk and nothing announces that. */
export const usePlugins = (enabled = true) =>
  useQuery({ queryKey: ["plugins"], queryFn: commands.pluginList, enabled, staleTime: 0 });

export const refreshPlugins = () => queryClient.invalidateQueries({ queryKey: ["plugins"] });
