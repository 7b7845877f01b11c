import { create } from "zustand";
import { focusDraft } from "@/features/composer/drafts";
import { useSidebar } from "@/features/sidebar/store";
import { commands, type ReviewScope, type TerminalProgram } from "@/kernel";
import { relativeTo } from "@/lib/paths";
import { isRecord } from "@/lib/values";
import { keepViewState } from "@/lib/viewState";
import { focusedDraft, focusedOwner, projectKey } from "./owner";

export type Dock = "right" | "bottom";

/** `sought` is a new object for each jump, even to the same line. */
export type FileTab = { kind: "file"; id: string; cwd: string; path: string; sought: { line: number } | null };
/** Its id is the terminal's. */
export type TerminalTab = { kind: "terminal"; id: string; title: string; program: TerminalProgram };
/** `sought` is the path of a file to go to. */
export type ReviewTab = { kind: "review"; id: "review"; scope: ReviewScope; sought: string | null };
/** With no task, it lists them. */
export type TasksTab = { kind: "tasks"; id: "tasks"; task: number | null };
export type Tab =
  | { kind: "tree"; id: "tree" }
  | { kind: "trajectory"; id: "trajectory" }
  | FileTab
  | ReviewTab
  | TasksTab
  | TerminalTab;
export type PlacedTab = Tab & { owner: string; dock: Dock };

interface PanelState {
  /** The same for every session, so that moving between panes moves no edge. */
  shown: Record<Dock, boolean>;
  /** In percent of the room beside the sidebar. */
  share: Record<Dock, number>;
  /** Everyone's, in the order in which they were opened. */
  tabs: PlacedTab[];
  /** By `dock:owner`. */
  active: Record<string, string>;
}

export const DEFAULT_SHARE = { right: 45, bottom: 35 };
const MOST_FILE_TABS = 10;
/** Of all sessions together. Terminals are never closed to make room. */
const MOST_KEPT_TABS = 200;
/** What the conversation and the right panel need side by side. */
const LEAST_ROOM = 800;

export const usePanel = create<PanelState>(() => ({
  shown: { right: false, bottom: false },
  share: DEFAULT_SHARE,
  tabs: [],
  active: {},
}));

/** The tab whose content takes the focus once it is in view. */
export const useWantedFocus = create<string | null>(() => null);

const isPanelState = (saved: unknown): saved is PanelState =>
  isRecord(saved) && [saved.shown, saved.share, saved.active].every(isRecord) && Array.isArray(saved.tabs);

export async function keepPanel() {
  await keepViewState("panel", usePanel, isPanelState);
  addEventListener("resize", () => roomBesideSidebar() < LEAST_ROOM && foldRight());
  if (!usePanel.getState().tabs.some(({ kind }) => kind === "terminal")) return;
  // Terminals outlast a page, but not Reins.
  const alive = await commands.terminalList();
  removeTabs(({ kind, id }) => kind === "terminal" && !alive.includes(id));
}

export const tabsIn = ({ tabs }: Pick<PanelState, "tabs">, owner: string | undefined, dock: Dock) =>
  tabs.filter((tab) => tab.owner === owner && tab.dock === dock);

export function activeTab(state: PanelState, owner: string | undefined, dock: Dock): PlacedTab | undefined {
  const tabs = tabsIn(state, owner, dock);
  return tabs.find(({ id }) => id === state.active[`${dock}:${owner}`]) ?? tabs.at(-1);
}

const roomBesideSidebar = () => innerWidth - (useSidebar.getState().shown ? useSidebar.getState().width : 0);

/** Whether the sidebar was folded to make room for the right panel, and so comes back after it. */
let displacedSidebar = false;

function setShown(dock: Dock, on: boolean) {
  if (usePanel.getState().shown[dock] === on) return;
  if (dock === "right") {
    const displace = on && useSidebar.getState().shown && roomBesideSidebar() < LEAST_ROOM;
    if (displace || displacedSidebar) useSidebar.setState({ shown: !displace });
    displacedSidebar = displace;
  }
  usePanel.setState(({ shown }) => ({ shown: { ...shown, [dock]: on } }));
}

const foldRight = () => setShown("right", false);

export const showDock = (dock: Dock) => setShown(dock, true);

export function hideDock(dock: Dock) {
  setShown(dock, false);
  focusDraft(focusedDraft());
}

export const resizeDock = (dock: Dock, to: number) =>
  usePanel.setState(({ share }) => ({ share: { ...share, [dock]: to } }));

export const selectTab = ({ owner, dock, id }: PlacedTab) =>
  usePanel.setState(({ active }) => ({ active: { ...active, [`${dock}:${owner}`]: id } }));

export function focusTab(tab: PlacedTab) {
  selectTab(tab);
  showDock(tab.dock);
  useWantedFocus.setState(tab.id, true);
}

export const isSameTab = (a: PlacedTab, b: PlacedTab) => a.id === b.id && a.owner === b.owner;

/** Adds a tab, or puts it in the place of `old`, and goes to it. */
export function openTab(tab: PlacedTab, old = tab) {
  const before = usePanel.getState().tabs;
  const known = before.some((other) => isSameTab(other, old));
  const tabs = known ? before.map((other) => (isSameTab(other, old) ? tab : other)) : [...before, tab];
  usePanel.setState({ tabs });
  focusTab(tab);
  const closable = tabs.filter((other) => other.kind !== "terminal" && other !== tab);
  const files = closable.filter(({ kind, owner }) => kind === "file" && owner === tab.owner);
  const excess = [...files.slice(0, -MOST_FILE_TABS), ...closable.slice(0, -MOST_KEPT_TABS)];
  if (excess.length > 0) removeTabs((other) => excess.includes(other));
}

/** Gives an open tab new content, and moves neither the panel nor the focus. */
export const changeTab = (tab: PlacedTab) =>
  usePanel.setState(({ tabs }) => ({ tabs: tabs.map((other) => (isSameTab(other, tab) ? tab : other)) }));

export function removeTabs(doomed: (tab: PlacedTab) => boolean) {
  const tabs = usePanel.getState().tabs.filter((tab) => !doomed(tab));
  const places = new Set(tabs.map(({ dock, owner }) => `${dock}:${owner}`));
  const active = Object.entries(usePanel.getState().active).filter(([place]) => places.has(place));
  usePanel.setState({ tabs, active: Object.fromEntries(active) });
}

/** Gives a new session the tabs that were opened in its project while its first prompt was being written. */
export function adoptTabs(cwd: string, session: string) {
  const from = projectKey(cwd);
  const state = usePanel.getState();
  const current = [activeTab(state, from, "right"), activeTab(state, from, "bottom")];
  usePanel.setState({ tabs: state.tabs.map((tab) => (tab.owner === from ? { ...tab, owner: session } : tab)) });
  for (const tab of current) if (tab) selectTab({ ...tab, owner: session });
}

export function openTree() {
  const owner = focusedOwner();
  if (owner) openTab({ kind: "tree", id: "tree", owner: owner.key, dock: "right" });
}

export const openTrajectory = (session: string) =>
  openTab({ kind: "trajectory", id: "trajectory", owner: session, dock: "right" });

export function openTasks(owner: string, task: number | null = null, { focus = true } = {}) {
  openTab({ kind: "tasks", id: "tasks", task, owner, dock: "right" });
  if (!focus) useWantedFocus.setState(null, true);
}

/** `owner` is a session, or a project's key. With no scope, an open review stays as it is. */
export function openReview(owner: string, scope?: ReviewScope, path?: string) {
  const open = usePanel.getState().tabs.find((tab) => tab.kind === "review" && tab.owner === owner);
  if (open && !scope) return focusTab(open);
  const usual: ReviewScope = { type: owner.startsWith(projectKey("")) ? "uncommitted" : "session" };
  openTab({ kind: "review", id: "review", scope: scope ?? usual, sought: path ?? null, owner, dock: "right" });
}

/** Shows a file in the right panel. `path` is absolute, or starts from `cwd`. */
export function openFile(cwd: string, path: string, line?: number) {
  const inside = relativeTo(cwd, path).replace(/^\.[\\/]/, "");
  const owner = focusedOwner()?.key ?? projectKey(cwd);
  const sought = line ? { line } : null;
  openTab({ kind: "file", id: `file:${inside}`, cwd, path: inside, sought, owner, dock: "right" });
}
