import { useMutation, useQuery } from "@tanstack/react-query";
import { TriangleAlert } from "lucide-react";
import { useEffect } from "react";
import { Button } from "@/components/Button";
import { ErrorNote } from "@/components/Status";
import { withTrust } from "@/features/projects/trust";
import { useStrings } from "@/i18n";
import { useKernelWords } from "@/i18n/kernel";
import { commands, type Session, type Worktree, type WorktreeState } from "@/kernel";
import { queryClient } from "@/lib/queryClient";
import { revealHidden } from "@/lib/text";
import { Progress } from "./Progress";
import { restore, useSetUps } from "./setUp";
import { strings } from "./strings";

type Fault = Exclude<WorktreeState, { type: "ready" }>;

/** Says what was done to a session's worktree behind our back, and offers the ways to go on. */
export function WorktreeNotice({ session, worktree }: { session: Session; worktree: Worktree }) {
  const t = useStrings(strings);
  const kernelWords = useKernelWords();
  const { id, cwd, state: activity, queue_paused } = session;
  const { data: state, refetch } = useQuery({
    queryKey: ["worktrees", "state", id],
    queryFn: () => commands.worktreeState(id),
  });
  // It is changed by a turn, or while the user is in another program. Nothing is polled.
  // biome-ignore lint/correctness/useExhaustiveDependencies: a queue pauses when its prompt is refused
  useEffect(() => {
    if (activity !== "idle") return;
    const look = () => refetch();
    look();
    addEventListener("focus", look);
    return () => removeEventListener("focus", look);
  }, [activity, queue_paused, refetch]);

  const working = useSetUps((all) => all[id]?.error === null);
  const mend = useMutation({
    mutationFn: (way: "restore" | "follow"): Promise<unknown> =>
      way === "follow" ? commands.worktreeFollow(id) : withTrust(worktree.project, () => restore(id)),
    async onSettled() {
      queryClient.invalidateQueries({ queryKey: ["files", cwd] });
      await refetch();
    },
  });
  const fault = state && state.type !== "ready" && activity === "idle" ? state : null;
  if (!fault && !working) return null;

  function words(fault: Fault): [string, string] {
    if (fault.type === "missing") return [t.missing, t.missingHelp(worktree.branch)];
    if (fault.type === "switched") return [t.switched(fault.to), t.switchedHelp(worktree.branch)];
    return fault.type === "broken" ? [t.broken, kernelWords(fault.cause)] : [t.unfinished, t.unfinishedHelp];
  }
  const [what, help] = fault ? words(fault).map(revealHidden) : [];
  const canFollow = fault?.type === "switched" && fault.to !== null && fault.to !== worktree.base;

  return (
    <div data-testid="worktree-notice" className="flex shrink-0 flex-col gap-2 rounded-2xl border bg-card p-3">
      {fault && !working && (
        <div className="flex flex-wrap items-center justify-end gap-2">
          <div role="status" className="flex min-w-0 flex-1 basis-64 gap-2 text-caption">
            <TriangleAlert className="h-lh text-warning" />
            <div className="min-w-0 wrap-anywhere">
              <p>{what}</p>
              <p className="text-small text-soft">{help}</p>
            </div>
          </div>
          {canFollow && (
            <Button disabled={mend.isPending} onClick={() => mend.mutate("follow")}>
              {t.follow}
            </Button>
          )}
          <Button variant="primary" disabled={mend.isPending} onClick={() => mend.mutate("restore")}>
            {t.mend[fault.type]}
          </Button>
        </div>
      )}
      {mend.error && <ErrorNote error={mend.error} />}
      <Progress draft={id} />
    </div>
  );
}
