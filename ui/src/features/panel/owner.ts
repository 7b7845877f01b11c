import { contentOf, type PaneContent, usePanes } from "@/features/panes/store";
import { useProjects } from "@/features/projects/queries";
import type { Project, SessionId } from "@/kernel";
import { queryClient } from "@/lib/queryClient";

/** Whose tabs the panels show: the focused pane's session, or its project until it has a session. */
export interface Owner {
  key: string;
  session: SessionId | null;
  cwd: string;
}

export const projectKey = (cwd: string) => `project:${cwd}`;

function ownerOf({ session, cwd: chosen }: PaneContent, projects?: Project[]): Owner | null {
  const cwd = chosen ?? projects?.[0]?.path;
  return cwd ? { key: session ?? projectKey(cwd), session, cwd } : null;
}

export function focusedOwner(): Owner | null {
  const panes = usePanes.getState();
  return ownerOf(contentOf(panes, panes.focused), queryClient.getQueryData<Project[]>(["projects"]));
}

export function useOwner(): Owner | null {
  const content = usePanes((panes) => contentOf(panes, panes.focused));
  return ownerOf(content, useProjects().data);
}

/** The composer that the panels send things to. */
export const focusedDraft = () => focusedOwner()?.session ?? `pane:${usePanes.getState().focused}`;
