import { memo } from "react";
import type { PaneId } from "@/features/panes/layout";
import { contentOf, usePanes } from "@/features/panes/store";
import { NewSession } from "./NewSession";
import { SessionView } from "./SessionView";

export const Pane = memo(({ id }: { id: PaneId }) => {
  const session = usePanes((state) => contentOf(state, id).session);
  return session ? <SessionView key={session} pane={id} id={session} /> : <NewSession pane={id} />;
});
