import clsx from "clsx";
import { TriangleAlert } from "lucide-react";
import { useEffect } from "react";
import { create } from "zustand";
import { Spinner } from "@/components/Status";
import { useStrings } from "@/i18n";
import { useKernelWords } from "@/i18n/kernel";
import { commands, type ReinsError, type SnapshotProgress, type SnapshotUpdate, watch } from "@/kernel";
import { strings } from "./strings";

/** The latest news of each project's first snapshot. It goes on when the pane shows something else. */
const useFirst = create<Record<string, SnapshotUpdate | undefined>>(() => ({}));
const underWay = new Set<string>();

function begin(cwd: string) {
  if (underWay.has(cwd) || useFirst.getState()[cwd]?.type === "done") return;
  underWay.add(cwd);
  const stop = watch<SnapshotUpdate>(
    (channel) => commands.projectSnapshot(cwd, true, channel),
    (update) => {
      useFirst.setState({ [cwd]: update });
      if (update.type === "progress") return;
      underWay.delete(cwd);
      stop();
    },
  );
}

export interface FirstSnapshotProps {
  cwd: string;
  /** The project is being opened here. Elsewhere only progress is shown, since a turn tells of its own failure. */
  opening?: boolean;
  className?: string;
}

export function FirstSnapshot({ cwd, opening, className }: FirstSnapshotProps) {
  const update = useFirst((first) => first[cwd]);
  useEffect(() => {
    if (opening) begin(cwd);
  }, [cwd, opening]);

  const line = clsx("flex min-w-0 items-center gap-2 px-3 text-small text-soft", className);
  if (update?.type === "progress") return <Progress progress={update.progress} className={line} />;
  // A folder that is gone is reported when a prompt is sent.
  if (update?.type !== "failed" || !opening || update.error.code === "not_found") return null;
  return <Failure error={update.error} className={line} />;
}

function Progress({ progress: { done, total }, className }: { progress: SnapshotProgress; className: string }) {
  const t = useStrings(strings);
  const percent = total > 0 ? Math.round((100 * done) / total) : undefined;
  const count = total > 0 ? t.copied(done.toLocaleString(), total.toLocaleString()) : t.found(done.toLocaleString());
  return (
    <div role="progressbar" aria-label={t.taking} aria-valuenow={percent} className={className}>
      <Spinner />
      <span className="truncate">{t.taking}</span>
      {done > 0 && <span className="ml-auto shrink-0 tabular-nums">{count}</span>}
      {percent !== undefined && (
        <span className="h-1 w-20 shrink-0 rounded-full bg-selected">
          <span className="block h-full rounded-full bg-primary" style={{ width: `${percent}%` }} />
        </span>
      )}
    </div>
  );
}

function Failure({ error, className }: { error: ReinsError; className: string }) {
  const t = useStrings(strings);
  const kernelWords = useKernelWords();
  const known: Partial<Record<ReinsError["code"], string>> = { too_many_files: t.tooMany, disk_full: t.diskFull };
  return (
    <p
      role="status"
      title={kernelWords(error.hint ? `${error.message}. ${error.hint}` : error.message)}
      className={className}
    >
      <TriangleAlert className="size-3.5 shrink-0 text-warning" />
      <span className="truncate">{known[error.code] ?? t.failed}</span>
    </p>
  );
}
