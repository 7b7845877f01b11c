import { useEffect } from "react";
import { useStore } from "zustand";
import { ErrorNote, Loading } from "@/components/Status";
import { RelativeBadges } from "@/features/fork/late";
import { GateBadge } from "@/features/gates/Signs";
import { ImportBadge } from "@/features/import/late";
import type { PaneId } from "@/features/panes/layout";
import { PaneHeader } from "@/features/panes/PaneHeader";
import { worktreeProjects } from "@/features/panes/store";
import { LeadLink, TeamCockpit } from "@/features/team/late";
import { WorkflowRunView } from "@/features/workflows/late";
import { useWorktreeParts } from "@/features/worktrees/late";
import type { Session, SessionId } from "@/kernel";
import { baseName } from "@/lib/paths";
import { Conversation } from "./Conversation";
import { LiveContext, useLiveSession } from "./live";
import { SessionMark, SessionState, useTitle } from "./SessionState";

export function SessionView({ pane, id }: { pane: PaneId; id: SessionId }) {
  const live = useLiveSession(id);
  const session = useStore(live.store, (state) => state.log?.session);
  const error = useStore(live.store, (state) => state.error);

  function body() {
    if (session?.workflow) return <WorkflowRunView pane={pane} />;
    if (session) return <Conversation pane={pane} session={session} error={error} />;
    return error ? <ErrorNote error={error} className="m-auto p-4" /> : <Loading className="m-auto" />;
  }

  return (
    <LiveContext value={live}>
      <PaneHeader pane={pane}>{session && <Title session={session} />}</PaneHeader>
      {session && !session.workflow && <TeamCockpit session={session} />}
      {body()}
    </LiveContext>
  );
}

function Title({ session }: { session: Session }) {
  const { cwd, worktree } = session;
  const worktrees = useWorktreeParts().module;
  useEffect(() => {
    if (worktree) worktreeProjects.set(cwd, worktree.project);
  }, [cwd, worktree]);
  return (
    <>
      <SessionMark session={session} />
      <h2 className="truncate font-medium">{useTitle(session)}</h2>
      <span className="@max-xl:hidden max-w-40 shrink-0 truncate text-caption text-faint">{baseName(session.cwd)}</span>
      {worktree && worktrees && <worktrees.BranchBadge worktree={worktree} />}
      <LeadLink session={session} />
      <RelativeBadges session={session} />
      <ImportBadge />
      <GateBadge session={session} />
      <SessionState session={session} />
    </>
  );
}
