import { type ReactNode, useDeferredValue } from "react";
import { ErrorBoundary } from "@/components/ErrorBoundary";
import { ErrorNote, LoadError, Loading } from "@/components/Status";
import { toastError } from "@/components/Toasts";
import { Composer } from "@/features/composer/Composer";
import { ImportNotice } from "@/features/import/late";
import type { PaneId } from "@/features/panes/layout";
import { usePanes } from "@/features/panes/store";
import { withTrust } from "@/features/projects/trust";
import { FirstSnapshot } from "@/features/snapshots/late";
import { askTimeline } from "@/features/timeline/reveal";
import { useWorktreeParts } from "@/features/worktrees/late";
import { commands, type ReinsError, type Session, toReinsError } from "@/kernel";
import { AfterLaunch, afterLaunch } from "@/lib/launch";
import { queryClient } from "@/lib/queryClient";

interface ConversationProps {
  pane: PaneId;
  session: Session;
  /** Why the session is not being followed just now. */
  error: ReinsError | null;
}

const useLateParts = afterLaunch(() => import("./lateParts"));

export function Conversation({ pane, session, error }: ConversationProps) {
  const focused = usePanes((state) => state.focused === pane);
  // Timelines are slow to draw, so that gives way to typing.
  const { module: parts, error: loadError } = useDeferredValue(useLateParts());

  function timeline() {
    if (parts) return <parts.Timeline />;
    if (loadError) return <LoadError error={loadError} />;
    return (
      <div className="m-auto">
        <AfterLaunch>
          <Loading />
        </AfterLaunch>
      </div>
    );
  }

  return (
    <>
      <ErrorBoundary>{timeline()}</ErrorBoundary>
      {/* A lost connection has its own banner. */}
      {error && error.code !== "disconnected" && <ErrorNote error={error} className="column pb-2" />}
      <ErrorBoundary>
        <Dock focused={focused} session={session}>
          <FirstSnapshot cwd={session.cwd} />
          {!session.worktree && <ImportNotice cwd={session.cwd} />}
          {parts && <parts.Requests focused={focused} />}
          {parts && <parts.QueueTray session={session.id} cwd={session.cwd} />}
        </Dock>
      </ErrorBoundary>
    </>
  );
}

/** What the user acts with, at the foot of the pane: any request that waits, and the composer. */
function Dock({ focused, session, children }: { focused: boolean; session: Session; children: ReactNode }) {
  const { id, cwd, worktree } = session;
  const worktrees = useWorktreeParts().module;

  /** A worktree that has changed is shown above the composer, with the ways to go on. */
  async function explain(error: unknown): Promise<false> {
    if (toReinsError(error).code !== "worktree") throw error;
    await queryClient.invalidateQueries({ queryKey: ["worktrees", "state", id] });
    return false;
  }

  return (
    <div className="column flex max-h-[calc(100%-48px)] shrink-0 flex-col gap-2 @max-xl:px-2 pb-2 @xl:pb-4 short:overflow-y-auto">
      {children}
      {worktree && worktrees && <worktrees.WorktreeNotice key={id} session={session} worktree={worktree} />}
      <Composer
        draft={id}
        cwd={cwd}
        config={session.config}
        focused={focused}
        session={session}
        onConfigure={(config) => commands.sessionConfigure(id, config).catch(toastError)}
        onSend={(prompt) => {
          askTimeline(id, { type: "end" });
          return withTrust(cwd, () => commands.sessionSend(id, prompt)).catch(explain);
        }}
      />
    </div>
  );
}
