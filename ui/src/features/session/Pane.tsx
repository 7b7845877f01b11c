import { memo } from "react";
import { ErrorBoundary } from "@/components/ErrorBoundary";
import type { PaneId } from "@/features/panes/layout";
import { PaneHeader } from "@/features/panes/PaneHeader";
import { contentOf, usePanes } from "@/features/panes/store";
import { TeamPane } from "@/features/team/late";
import { NewSession } from "./NewSession";
import { SessionView } from "./SessionView";

export const Pane = memo(({ id }: { id: PaneId }) => {
  const session = usePanes((state) => contentOf(state, id).session);
  const workbench = usePanes((state) => contentOf(state, id).workbench);
  const View = workbench ? TeamPane : SessionView;
  return (
    <ErrorBoundary key={session} header={<PaneHeader pane={id}>{null}</PaneHeader>}>
      {session ? <View pane={id} id={session} /> : <NewSession pane={id} />}
    </ErrorBoundary>
  );
});
