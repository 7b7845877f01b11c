import { create } from "zustand";

export type SectionId =
  | "appearance"
  | "skins"
  | "general"
  | "notifications"
  | "shortcuts"
  | "defaults"
  | "harnesses"
  | "permissions"
  | "providers"
  | "collaboration"
  | "skills"
  | "mcp"
  | "memory"
  | "rules"
  | "repositories"
  | "usage"
  | "storage"
  | "proxy"
  | "diagnostics";

interface PageState {
  open: boolean;
  section: SectionId;
  /** The row that a search has led to. It is a new object for each jump. */
  sought: { row: string } | null;
}

export const useSettingsPage = create<PageState>(() => ({ open: false, section: "appearance", sought: null }));

export const useSettingsOpen = () => useSettingsPage((state) => state.open);

/** With no section, the page opens where it was left. */
export const openSettings = (section = useSettingsPage.getState().section, row?: string) =>
  useSettingsPage.setState({ open: true, section, sought: row ? { row } : null });

export const closeSettings = () => useSettingsPage.setState({ open: false, sought: null });
