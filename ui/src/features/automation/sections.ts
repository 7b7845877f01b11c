import { lazy } from "react";
import { ICONS } from "./icons";

export const AUTOMATION_SECTIONS = {
  workflows: {
    icon: ICONS.workflows,
    Content: lazy(async () => ({ default: (await import("@/features/workflows/WorkflowsSection")).WorkflowsSection })),
  },
  schedules: {
    icon: ICONS.schedules,
    Content: lazy(async () => ({ default: (await import("@/features/schedules/SchedulesSection")).SchedulesSection })),
  },
  bots: {
    icon: ICONS.bots,
    Content: lazy(async () => ({ default: (await import("@/features/bots/BotsSection")).BotsSection })),
  },
  hooks: {
    icon: ICONS.hooks,
    Content: lazy(async () => ({ default: (await import("@/features/hooks/HooksSection")).HooksSection })),
  },
  plugins: {
    icon: ICONS.plugins,
    Content: lazy(async () => ({ default: (await import("@/features/plugins/PluginsSection")).PluginsSection })),
  },
  browser: {
    icon: ICONS.browser,
    Content: lazy(async () => ({ default: (await import("@/features/browser/BrowserSection")).BrowserSection })),
  },
};

export const AUTOMATION_GROUPS = [
  { group: "unattended", sections: ["workflows", "schedules", "bots"] },
  { group: "extensions", sections: ["hooks", "plugins", "browser"] },
] as const;
