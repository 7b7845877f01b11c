import { create } from "zustand";

const AUTOMATION = ["workflows", "schedules", "hooks", "plugins", "browser", "bots"] as const;

/** The Automation page is this page, with a navigation of its own. */
export type AutomationId = (typeof AUTOMATION)[number];

export type SectionId =
  | AutomationId
  | "appearance"
  | "skins"
  | "general"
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

export const isAutomation = (section: SectionId): section is AutomationId => AUTOMATION.some((id) => id === section);

const left: Record<"settings" | "automation", SectionId> = { settings: "appearance", automation: "workflows" };

/** With no section, the settings open where they were left. */
export function openSettings(section = left.settings, row?: string) {
  left[isAutomation(section) ? "automation" : "settings"] = section;
  useSettingsPage.setState({ open: true, section, sought: row ? { row } : null });
}

export const openAutomation = () => openSettings(left.automation);

export const closeSettings = () => useSettingsPage.setState({ open: false, sought: null });
