import { type UseQueryResult, useQueries } from "@tanstack/react-query";
import { useCallback } from "react";
import { create } from "zustand";
import { commands, type FolderEntries } from "@/kernel";
import { flatten } from "./rows";

/** The open folders of each project, which its sessions share. */
const useOpenFolders = create<Record<string, string[]>>(() => ({}));
const ONLY_ROOT = [""];

/** A folder is read when it is opened, and again whenever the tree comes back into view. */
export function useTree(cwd: string, inView: boolean) {
  const open = useOpenFolders((all) => all[cwd] ?? ONLY_ROOT);
  const combine = useCallback(
    (results: UseQueryResult<FolderEntries>[]) => {
      const rows = flatten(new Map(results.map(({ data, error }, at) => [open[at] ?? "", error ? null : data])));
      // Behind a function, which Query does not compare row by row.
      return { rows: () => rows, error: results[0]?.error, loading: results[0]?.isPending };
    },
    [open],
  );
  const { rows, error, loading } = useQueries({
    queries: open.map((path) => ({
      queryKey: ["files", cwd, "list", path],
      queryFn: () => commands.filesList(cwd, path),
      enabled: inView,
      staleTime: 0,
      gcTime: 60_000,
    })),
    combine,
  });
  const setOpen = (folders: string[]) => useOpenFolders.setState({ [cwd]: folders });
  return {
    rows: rows(),
    error,
    loading,
    isOpen: (folder: string) => open.includes(folder),
    toggle: (folder: string) =>
      setOpen(open.includes(folder) ? open.filter((other) => !other.startsWith(folder)) : [...open, folder]),
    collapse: () => setOpen(ONLY_ROOT),
  };
}
