import { useQuery } from "@tanstack/react-query";
import { isReplayed } from "@/features/export/replayed";
import { useLive, useLog } from "@/features/session/live";
import type { Item, SessionId, Turn } from "@/kernel";
import { appliedChanges, type ChangedFile, changedFiles, readChangedFiles } from "./changes";

/** The lines of a turn that changed more files than this are counted only once its list is opened. */
const COUNTED_UNASKED = 30;
const KEPT_FOR = 60_000;

async function compare(cwd: string, session: SessionId, turn: number): Promise<ChangedFile[]> {
  const { readReview } = await import("@/features/review/read");
  const { files } = await readReview({ cwd, session, scope: { type: "turn", turn } });
  return files.map(({ path, old, new: now, added, removed }) => ({
    path,
    kind: old ? (now ? "update" : "delete") : "add",
    added,
    removed,
  }));
}

/**
 * What changed in a turn, from its snapshots, which also see what commands did. Where it has none, or they are pruned,
 * the word of its tool calls is taken. `whole` says that `items` are all of the turn's.
 */
export function useChangedFiles({ number, snapshots }: Turn, items: Item[], whole: boolean, open: boolean) {
  const session = useLive().id;
  const cwd = useLog((log) => log.session.cwd);
  const hasSnapshots = snapshots.before !== null && snapshots.after !== null && !isReplayed(session);
  const compared = useQuery({
    queryKey: ["compared-files", session, number, snapshots.after],
    queryFn: () => compare(cwd, session, number),
    enabled: hasSnapshots && snapshots.changed > 0 && (open || snapshots.changed <= COUNTED_UNASKED),
    gcTime: KEPT_FOR,
  });
  const reviewable = hasSnapshots && !compared.error;
  const last = items.at(-1)?.id ?? 0;
  const told = useQuery({
    queryKey: ["changed-files", session, number, last],
    queryFn: () => readChangedFiles(session, number, last),
    enabled: !whole && !reviewable,
    gcTime: KEPT_FOR,
  });

  if (reviewable) {
    const count = compared.data?.length ?? snapshots.changed;
    return { count, files: compared.data ?? [], reviewable, loading: compared.isLoading, error: null };
  }
  const files = whole ? changedFiles(appliedChanges(items)) : (told.data ?? []);
  return { count: Math.max(files.length, snapshots.changed), files, reviewable, loading: false, error: compared.error };
}
