import {
  Archive,
  ArchiveRestore,
  ArrowDown,
  ArrowUp,
  FolderPlus,
  ListTree,
  Mail,
  PanelLeft,
  Pencil,
  Pin,
  SquarePen,
  Trash2,
  Undo2,
} from "lucide-react";
import { showOverlay } from "@/features/palette/overlays";
import { focusedSession } from "@/features/panes/shown";
import { startNewSession } from "@/features/panes/store";
import { askForProject } from "@/features/projects/ask";
import { closeSettings, useSettingsPage } from "@/features/settings/page";
import type { Locale } from "@/i18n";
import type { Session } from "@/kernel";
import type { Action } from "@/lib/actions";
import { focusRows, stepSession } from "./rows";
import { toggleSidebar, useSidebar } from "./store";
import { strings } from "./strings";
import { canUndo, putAway, rename, restore, togglePin, toggleUnread, undo } from "./tidy";

export const openProject = () => askForProject().then((project) => project && startNewSession({ cwd: project.path }));

export const showPutAway = async () => showOverlay("session.put_away", (await import("./PutAway")).PutAway);

const says = (key: keyof typeof strings.en.actions) => (locale: Locale) => strings[locale].actions[key];

/** Acts on the focused pane's session. */
const onSession = (run: (session: Session) => unknown, applies = (_: Session) => true) => ({
  enabled() {
    const session = focusedSession();
    return session !== undefined && !useSettingsPage.getState().open && applies(session);
  },
  run() {
    const session = focusedSession();
    return session && run(session);
  },
});

function goToSidebar() {
  closeSettings();
  useSidebar.setState({ shown: true });
  requestAnimationFrame(focusRows);
}

export const actions: Action[] = [
  { id: "session.new", label: says("new"), icon: SquarePen, keys: "Mod+N", run: () => startNewSession() },
  { id: "project.open", label: says("openProject"), icon: FolderPlus, keys: "Mod+O", run: openProject },
  { id: "session.next", label: says("next"), icon: ArrowDown, keys: "Mod+Shift+]", run: () => stepSession(1) },
  { id: "session.previous", label: says("previous"), icon: ArrowUp, keys: "Mod+Shift+[", run: () => stepSession(-1) },
  { id: "session.rename", label: says("rename"), icon: Pencil, keys: "F2", ...onSession(rename) },
  { id: "session.pin", label: says("pin"), icon: Pin, keys: "Mod+Alt+P", ...onSession(togglePin) },
  { id: "session.unread", label: says("unread"), icon: Mail, ...onSession(toggleUnread, ({ unread }) => !unread) },
  {
    id: "session.archive",
    label: says("archive"),
    icon: Archive,
    keys: "Mod+Alt+A",
    ...onSession(
      (session) => putAway(session, "archived"),
      ({ archived }) => !archived,
    ),
  },
  { id: "session.restore", label: says("restore"), icon: ArchiveRestore, ...onSession(restore, (it) => it.archived) },
  { id: "session.delete", label: says("delete"), icon: Trash2, ...onSession((session) => putAway(session, "deleted")) },
  { id: "session.undo", label: says("undo"), icon: Undo2, keys: "Mod+Alt+Z", enabled: canUndo, run: undo },
  { id: "session.put_away", label: says("putAway"), icon: ArchiveRestore, run: showPutAway },
  { id: "sidebar.toggle", label: says("toggle"), icon: PanelLeft, keys: "Mod+B", run: toggleSidebar },
  { id: "sidebar.focus", label: says("focus"), icon: ListTree, keys: "Mod+Alt+S", run: goToSidebar },
];
