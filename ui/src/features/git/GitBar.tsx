import { useQuery } from "@tanstack/react-query";
import { GitBranch } from "lucide-react";
import { Button } from "@/components/Button";
import { ErrorNote } from "@/components/Status";
import { useShown } from "@/features/panes/shown";
import { useStrings } from "@/i18n";
import type { Divergence, GitStatus, SessionId } from "@/kernel";
import { revealHidden } from "@/lib/text";
import { ICONS, type Step } from "./actions";
import { openGitDialog } from "./dialogs";
import { statusQuery, useGitRun } from "./queries";
import { strings } from "./strings";

/** The branch, how it stands, and what can be done with it. Nothing outside a repository. */
export function GitBar({ session, cwd }: { session: SessionId | null; cwd: string }) {
  const t = useStrings(strings);
  const { data: status, error, refetch } = useQuery(statusQuery(cwd, session));
  if (error) return <ErrorNote error={error} onRetry={refetch} className="shrink-0 border-line border-t p-3" />;
  if (!status) return null;
  const other = status.base ?? status.pushed;
  return (
    <section
      aria-label={t.bar}
      className="flex shrink-0 flex-wrap items-center gap-2 border-line border-t px-3 py-2 text-caption"
    >
      <div className="flex min-w-0 flex-auto items-center gap-2">
        <GitBranch className="shrink-0 text-soft" />
        <span className="select-text truncate font-mono text-small">{revealHidden(status.branch ?? t.detached)}</span>
        {other && <Distance from={other} />}
        {status.changed > 0 && (
          <span className="ml-auto shrink-0 text-small text-soft">{t.uncommitted(status.changed)}</span>
        )}
      </div>
      {session && <Controls session={session} cwd={cwd} status={status} />}
    </section>
  );
}

function Distance({ from: { name, ahead, behind } }: { from: Divergence }) {
  const label = useStrings(strings).against(name, ahead, behind);
  return (
    <span role="img" aria-label={label} title={label} className="max-w-1/2 shrink-0 truncate text-small text-soft">
      ↑{ahead} ↓{behind} {name}
    </span>
  );
}

function Controls({ session, cwd, status }: { session: SessionId; cwd: string; status: GitStatus }) {
  const t = useStrings(strings);
  const busy = useShown((shown) => (shown[session]?.state ?? "idle") !== "idle");
  const update = useGitRun(session, cwd);
  const conflicts = status.conflicts.length;
  const steps: Step[] = ["commit"];
  if (status.can_merge) steps.push("merge");
  if (status.remote) steps.push("push");
  if (status.remote && status.base) steps.push("pull_request");
  return (
    <>
      {conflicts > 0 ? (
        <div className="flex w-full min-w-0 items-center gap-2">
          <span className="shrink-0 text-warning">{t.conflicts(conflicts)}</span>
          <span className="flex-1 truncate font-mono text-small text-soft">
            {revealHidden(status.conflicts.join(", "))}
          </span>
          {status.can_merge && (
            <Button
              disabled={busy || update.isPending}
              onClick={() => update.mutate({ type: "update", message: null })}
            >
              {t.handOver}
            </Button>
          )}
        </div>
      ) : (
        status.merging && status.can_merge && <p className="w-full text-soft">{t.resolved}</p>
      )}
      {update.error && <ErrorNote error={update.error} className="w-full" />}
      <div className="flex flex-wrap gap-2">
        {steps.map((step) => {
          const Icon = ICONS[step];
          const waits = busy && (step === "commit" || step === "merge");
          return (
            <Button key={step} disabled={waits} onClick={() => openGitDialog(step, session, cwd)}>
              <Icon className="size-3.5" />
              {t[step]}
            </Button>
          );
        })}
      </div>
    </>
  );
}
