import { toastError } from "@/components/Toasts";
import { loadAppearance } from "@/features/appearance/appearance";
import { keepDrafts } from "@/features/composer/drafts";
import { refreshHarnesses, refreshOptions } from "@/features/harnesses/queries";
import { keepPanes } from "@/features/panes/store";
import { noteProject, refreshProjects } from "@/features/projects/queries";
import { noteSession, refreshSessions } from "@/features/sidebar/sessions";
import { keepSidebar } from "@/features/sidebar/store";
import { type Change, commands, watch } from "@/kernel";

function applyChange(change: Change) {
  switch (change.type) {
    case "session":
      noteProject(change.session.cwd);
      noteSession(change.session);
      break;
    case "options":
      refreshOptions(change.harness);
      break;
    case "reload":
      loadAppearance().catch(toastError);
      refreshProjects();
      refreshSessions();
      refreshHarnesses();
  }
}

/** Brings back what the last launch left, which the first frame needs, then follows the kernel's news. */
export async function start(): Promise<true> {
  // A mistake in the settings file must not keep the window shut. The first reload reports it.
  await Promise.all([keepPanes(), keepSidebar(), keepDrafts(), loadAppearance().catch(() => {})]);
  watch(commands.changesWatch, applyChange);
  return true;
}
