import { type Layout, panesOf } from "@/features/panes/layout";
import { closePane, contentOf, paneShowing, refilled, usePanes } from "@/features/panes/store";
import { closeSettings } from "@/features/settings/page";
import type { Session } from "@/kernel";

const halves = (direction: "row" | "column", one: Layout, other: Layout, share = 50): Layout => ({
  direction,
  share,
  children: [one, other],
});

/** By the number of panes: columns, and a grid for four. */
const LAYOUTS: Layout[] = [
  "1",
  halves("row", "1", "2"),
  halves("row", "1", halves("row", "2", "3"), 100 / 3),
  halves("column", halves("row", "1", "2"), halves("row", "3", "4")),
];

/** Gives the whole window to these sessions. Those that it showed stay in the sidebar, and keep their drafts. */
export function showSideBySide(sessions: Session[]) {
  const layout = LAYOUTS[sessions.length - 1];
  if (!layout) return;
  closeSettings();
  const state = usePanes.getState();
  const filled = sessions.map(({ id, cwd }, index) => {
    const pane = String(index + 1);
    return [pane, refilled(contentOf(state, pane), { session: id, cwd })] as const;
  });
  usePanes.setState({ layout, focused: "1", contents: { ...state.contents, ...Object.fromEntries(filled) } });
}

export function closePanesOf(sessions: Session[]) {
  for (const { id } of sessions) {
    const state = usePanes.getState();
    const pane = paneShowing(state, id);
    if (pane && panesOf(state.layout).length > 1) closePane(pane);
  }
}
