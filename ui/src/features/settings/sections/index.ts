import {
  Blocks,
  Brain,
  ChartColumn,
  FolderGit2,
  Globe,
  HardDrive,
  Keyboard,
  KeyRound,
  type LucideIcon,
  Palette,
  Plug,
  ScrollText,
  Settings2,
  ShieldCheck,
  Shirt,
  Sparkles,
  SquarePen,
  Stethoscope,
  Users,
} from "lucide-react";
import { type ComponentType, lazy } from "react";
import { AUTOMATION_SECTIONS } from "@/features/automation/sections";
import { ProvidersSection } from "@/features/providers/ProvidersSection";
import { CollaborationSection } from "@/features/roles/CollaborationSection";
import { ShortcutsSection } from "@/features/shortcuts/ShortcutsSection";
import { SkinsSection } from "@/features/skins/gallery/SkinsSection";
import { StorageSection } from "@/features/storage/StorageSection";
import { UsageSection } from "@/features/usage/UsageSection";
import type { SectionId } from "../page";
import { Appearance } from "./Appearance";
import { Defaults } from "./Defaults";
import { Diagnostics } from "./Diagnostics";
import { General } from "./General";
import { Harnesses } from "./Harnesses";
import { Permissions } from "./Permissions";
import { ProxySection } from "./ProxySection";

export const SECTIONS: Record<SectionId, { icon: LucideIcon; Content: ComponentType }> = {
  appearance: { icon: Palette, Content: Appearance },
  skins: { icon: Shirt, Content: SkinsSection },
  general: { icon: Settings2, Content: General },
  shortcuts: { icon: Keyboard, Content: ShortcutsSection },
  defaults: { icon: SquarePen, Content: Defaults },
  harnesses: { icon: Blocks, Content: Harnesses },
  permissions: { icon: ShieldCheck, Content: Permissions },
  providers: { icon: KeyRound, Content: ProvidersSection },
  collaboration: { icon: Users, Content: CollaborationSection },
  skills: {
    icon: Sparkles,
    Content: lazy(async () => ({ default: (await import("@/features/skills/page/SkillsSection")).SkillsSection })),
  },
  mcp: {
    icon: Plug,
    Content: lazy(async () => ({ default: (await import("@/features/mcp/McpSection")).McpSection })),
  },
  memory: {
    icon: Brain,
    Content: lazy(async () => ({ default: (await import("@/features/memory/MemorySection")).MemorySection })),
  },
  rules: {
    icon: ScrollText,
    Content: lazy(async () => ({ default: (await import("@/features/rules/RulesSection")).RulesSection })),
  },
  repositories: {
    icon: FolderGit2,
    Content: lazy(async () => ({
      default: (await import("@/features/repositories/RepositoriesSection")).RepositoriesSection,
    })),
  },
  usage: { icon: ChartColumn, Content: UsageSection },
  storage: { icon: HardDrive, Content: StorageSection },
  proxy: { icon: Globe, Content: ProxySection },
  diagnostics: { icon: Stethoscope, Content: Diagnostics },
  ...AUTOMATION_SECTIONS,
};

export const GROUPS = [
  { group: "app", sections: ["appearance", "skins", "general", "shortcuts"] },
  { group: "sessions", sections: ["harnesses", "providers", "defaults", "collaboration", "usage"] },
  { group: "library", sections: ["rules", "skills", "mcp", "memory"] },
] as const;

/** Folded until they are asked for. */
export const ADVANCED: SectionId[] = ["permissions", "repositories", "storage", "proxy", "diagnostics"];
