import { useQuery } from "@tanstack/react-query";
import { commands, type Project } from "@/kernel";
import { queryClient } from "@/lib/queryClient";

const queryKey = ["projects"];

export const useProjects = () => useQuery({ queryKey, queryFn: commands.projectList });

export const refreshProjects = () => queryClient.invalidateQueries({ queryKey });

/** A session that another process began may be in a folder that is not listed yet. */
export function noteProject(path: string) {
  if (!queryClient.getQueryData<Project[]>(queryKey)?.some((project) => project.path === path)) refreshProjects();
}
