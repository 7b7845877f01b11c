import { create } from "zustand";
import { closeSettings } from "@/features/settings/page";
import type { SessionConfig, SessionId } from "@/kernel";
import { isRecord } from "@/lib/values";
import { keepViewState } from "@/lib/viewState";
import { insert, isLayout, type Layout, MOST_PANES, type PaneId, panesOf, remove, type Side } from "./layout";

/** What a pane shows: a session, or else the start of a new one. */
export interface PaneContent {
  session: SessionId | null;
  /** The choices for a new session. Null stands for the default. */
  cwd: string | null;
  config: SessionConfig | null;
  /** It gets a worktree of its own. */
  isolated?: boolean;
  /** It shows the session's team in place of its conversation. */
  workbench?: boolean;
}

interface PanesState {
  layout: Layout;
  focused: PaneId;
  contents: Record<PaneId, PaneContent>;
}

const BLANK: PaneContent = { session: null, cwd: null, config: null };

export const usePanes = create<PanesState>(() => ({ layout: "1", focused: "1", contents: {} }));

function isPanesState(saved: unknown): saved is PanesState {
  if (!isRecord(saved) || !isLayout(saved.layout) || !isRecord(saved.contents)) return false;
  const panes = panesOf(saved.layout);
  return new Set(panes).size === panes.length && panes.some((pane) => pane === saved.focused);
}

export const keepPanes = () => keepViewState("panes", usePanes, isPanesState);

export const contentOf = (state: PanesState, pane: PaneId) => state.contents[pane] ?? BLANK;

/** The pane with a session's conversation. */
export const paneShowing = (state: PanesState, session: SessionId) =>
  panesOf(state.layout).find((pane) => contentOf(state, pane).session === session && !contentOf(state, pane).workbench);

export const canSplit = (state: PanesState) => panesOf(state.layout).length < MOST_PANES;

export const focusPane = (pane: PaneId) => usePanes.getState().focused === pane || usePanes.setState({ focused: pane });

export const changeLayout = (change: (layout: Layout) => Layout) =>
  usePanes.setState(({ layout }) => ({ layout: change(layout) }));

/** The project of each worktree that a pane has shown, by the folder that its session runs in. */
export const worktreeProjects = new Map<string, string>();

export const projectAt = (cwd: string) => worktreeProjects.get(cwd) ?? cwd;

/** A new session that follows an isolated one starts from its project, and is isolated too. */
function outOfWorktree(content: PaneContent): PaneContent {
  const project = content.session === null && content.cwd && worktreeProjects.get(content.cwd);
  return project ? { ...content, cwd: project, isolated: true } : content;
}

/** A pane that is given another session, or none, stops being a workbench. */
export const refilled = ({ workbench, ...old }: PaneContent, change: Partial<PaneContent>): PaneContent =>
  outOfWorktree({ ...old, ...("session" in change ? {} : { workbench }), ...change });

export const fillPane = (pane: PaneId, content: Partial<PaneContent>) =>
  usePanes.setState((state) => ({
    contents: { ...state.contents, [pane]: refilled(contentOf(state, pane), content) },
  }));

/** Adds a pane for a new session, in the project of the one that is split. */
export function splitPane(pane: PaneId, side: Side) {
  const state = usePanes.getState();
  if (!canSplit(state)) return;
  // Ids are used again, so an unsent draft comes back when its closed pane does.
  const taken = panesOf(state.layout);
  let number = 1;
  while (taken.includes(String(number))) number++;
  const added = String(number);
  usePanes.setState({
    layout: insert(state.layout, pane, side, added),
    focused: added,
    contents: { ...state.contents, [added]: refilled(contentOf(state, pane), { session: null }) },
  });
}

export function closePane(pane: PaneId) {
  const state = usePanes.getState();
  const layout = remove(state.layout, pane);
  const before = panesOf(state.layout);
  const neighbour = before[before.indexOf(pane) - 1] ?? before[1] ?? pane;
  usePanes.setState({ layout, focused: state.focused === pane ? neighbour : state.focused });
}

/** Shows a session in the focused pane, unless it is already in view. */
export function openSession(session: SessionId, cwd: string) {
  const state = usePanes.getState();
  const showing = paneShowing(state, session);
  closeSettings();
  if (showing) focusPane(showing);
  else fillPane(state.focused, { session, cwd });
}

/** Shows a session in a pane of its own, if there is room for one more. */
export function openBeside(session: SessionId, cwd: string) {
  const state = usePanes.getState();
  if (!paneShowing(state, session)) splitPane(state.focused, "right");
  openSession(session, cwd);
}

/** Counts the times that the user asked for a new session. Each one puts the caret in the focused pane's composer. */
export const useFreshStarts = create<number>(() => 0);

export function startNewSession(choices: Partial<Omit<PaneContent, "session">> = {}) {
  closeSettings();
  fillPane(usePanes.getState().focused, { ...choices, session: null });
  useFreshStarts.setState((count) => count + 1, true);
}
