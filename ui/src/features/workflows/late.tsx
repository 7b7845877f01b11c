// Nothing of a run is loaded until one is shown.

import { lazy, Suspense } from "react";
import { Loading } from "@/components/Status";
import type { PaneId } from "@/features/panes/layout";

const RunView = lazy(() => import("./RunView"));

/** An opened export is in no pane. */
export const WorkflowRunView = ({ pane }: { pane: PaneId | null }) => (
  <Suspense fallback={<Loading className="m-auto" />}>
    <RunView pane={pane} />
  </Suspense>
);
