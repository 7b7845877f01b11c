// Nothing of the workbench is loaded for a session that has no team.

import { lazy, Suspense } from "react";
import { ErrorBoundary } from "@/components/ErrorBoundary";
import type { PaneId } from "@/features/panes/layout";
import { PaneHeader } from "@/features/panes/PaneHeader";
import type { Session, SessionId } from "@/kernel";
import { hasTeam } from "./actions";

const Cockpit = lazy(() => import("./Cockpit"));
const Pane = lazy(() => import("./TeamPane"));
const Link = lazy(() => import("./LeadLink"));

/** Its room is kept while it loads, so that the timeline does not move. */
export const TeamCockpit = ({ session }: { session: Session }) =>
  hasTeam(session) && (
    <ErrorBoundary>
      <Suspense fallback={<div className="mx-2 mb-1 h-10 shrink-0 rounded-lg border bg-inset" />}>
        <Cockpit lead={session} />
      </Suspense>
    </ErrorBoundary>
  );

export const TeamPane = ({ pane, id }: { pane: PaneId; id: SessionId }) => (
  <Suspense fallback={<PaneHeader pane={pane}>{null}</PaneHeader>}>
    <Pane pane={pane} id={id} />
  </Suspense>
);

export const LeadLink = ({ session: { parent } }: { session: Session }) =>
  parent && (
    <Suspense>
      <Link lead={parent} />
    </Suspense>
  );
