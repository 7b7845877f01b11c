import {
  Bell,
  Blocks,
  ChartColumn,
  Globe,
  HardDrive,
  Keyboard,
  KeyRound,
  type LucideIcon,
  Palette,
  Settings2,
  ShieldCheck,
  Shirt,
  SquarePen,
  Stethoscope,
  Users,
} from "lucide-react";
import type { ComponentType } from "react";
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
import { General, Notifications } from "./General";
import { Harnesses } from "./Harnesses";
import { Permissions } from "./Permissions";
import { ProxySection } from "./ProxySection";

export const SECTIONS: Record<SectionId, { icon: LucideIcon; Content: ComponentType }> = {
  appearance: { icon: Palette, Content: Appearance },
  skins: { icon: Shirt, Content: SkinsSection },
  general: { icon: Settings2, Content: General },
  notifications: { icon: Bell, Content: Notifications },
  shortcuts: { icon: Keyboard, Content: ShortcutsSection },
  defaults: { icon: SquarePen, Content: Defaults },
  harnesses: { icon: Blocks, Content: Harnesses },
  permissions: { icon: ShieldCheck, Content: Permissions },
  providers: { icon: KeyRound, Content: ProvidersSection },
  collaboration: { icon: Users, Content: CollaborationSection },
  usage: { icon: ChartColumn, Content: UsageSection },
  storage: { icon: HardDrive, Content: StorageSection },
  proxy: { icon: Globe, Content: ProxySection },
  diagnostics: { icon: Stethoscope, Content: Diagnostics },
};

export const GROUPS = [
  { group: "app", sections: ["appearance", "skins", "general", "notifications", "shortcuts"] },
  { group: "sessions", sections: ["defaults", "harnesses", "providers", "permissions", "collaboration", "usage"] },
  { group: "system", sections: ["storage", "proxy", "diagnostics"] },
] as const;
