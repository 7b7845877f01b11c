// Where a team and its sessions are shown.

import { create } from "zustand";
import { toast, toastError } from "@/components/Toasts";
import { openReview } from "@/features/panel/store";
import { panesOf } from "@/features/panes/layout";
import { useShown } from "@/features/panes/shown";
import {
  canSplit,
  contentOf,
  fillPane,
  focusPane,
  openSession,
  paneShowing,
  splitPane,
  usePanes,
} from "@/features/panes/store";
import { closeSettings } from "@/features/settings/page";
import { useLocale } from "@/i18n";
import { commands, type Session, type SessionId } from "@/kernel";
import { strings } from "./strings";

/** The leads whose workbench is open above their conversation. */
export const useUnfolded = create<Partial<Record<SessionId, boolean>>>(() => ({}));

export const unfold = (lead: SessionId, open: boolean) => useUnfolded.setState({ [lead]: open });

const readSession = async (id: SessionId) => (await commands.sessionPage(id, null, 1)).session;

function workbenchPane(lead: SessionId) {
  const state = usePanes.getState();
  return panesOf(state.layout).find((pane) => {
    const { session, workbench } = contentOf(state, pane);
    return workbench && session === lead;
  });
}

/** Goes to the workbench's own pane if it has one, and otherwise opens it above the lead's conversation. */
export function showWorkbench(lead: SessionId) {
  const pane = workbenchPane(lead);
  if (pane) focusPane(pane);
  else unfold(lead, true);
}

export const toggleWorkbench = (lead: SessionId) =>
  useUnfolded.getState()[lead] ? unfold(lead, false) : showWorkbench(lead);

/** With no room for another pane, it takes the place of the conversation. */
export function openWorkbenchPane({ id, cwd }: Session) {
  closeSettings();
  unfold(id, false);
  const pane = workbenchPane(id);
  if (pane) return focusPane(pane);
  splitPane(usePanes.getState().focused, "right");
  fillPane(usePanes.getState().focused, { session: id, cwd, workbench: true });
}

/** Siblings take turns in one pane, so that looking through a team does not cut the window into strips. */
function showInSplit({ id, cwd, parent }: Session) {
  const state = usePanes.getState();
  if (!paneShowing(state, id)) {
    const others = panesOf(state.layout).filter((pane) => pane !== state.focused);
    const parentOf = (pane: string) => useShown.getState()[contentOf(state, pane).session ?? ""]?.parent;
    const sibling = others.find((pane) => parent !== null && parentOf(pane) === parent);
    const reused = sibling ?? (canSplit(state) ? undefined : others.at(-1));
    if (reused) focusPane(reused);
    else splitPane(state.focused, "right");
  }
  openSession(id, cwd);
}

/** Shows a session beside the focused pane. */
export const openChild = (session: SessionId): Promise<void> => readSession(session).then(showInSplit, toastError);

/** Goes to the lead's pane, or shows the lead in this one. */
export const backToLead = (lead: SessionId) =>
  readSession(lead).then(({ id, cwd }) => openSession(id, cwd), toastError);

/** The right panel belongs to the focused pane, so the branch's session is given one. */
export const reviewBranch = (branch: SessionId) =>
  readSession(branch).then((session) => {
    showInSplit(session);
    openReview(branch, { type: "branch", base: null });
  }, toastError);

export async function reviewBranchOf(lead: SessionId) {
  const { branch } = await commands.teamGet(lead, null);
  if (branch) await reviewBranch(branch.session);
  else toast({ text: strings[useLocale.getState()].noBranch });
}

export const mergeBranch = (branch: SessionId) =>
  Promise.all([import("@/features/git/dialogs"), readSession(branch)]).then(
    ([dialogs, { id, cwd }]) => dialogs.openGitDialog("merge", id, cwd),
    toastError,
  );
