import {
  Archive,
  Blocks,
  ChartColumn,
  FolderGit2,
  HardDrive,
  Keyboard,
  KeyRound,
  Plug,
  ScrollText,
  Settings,
  Stethoscope,
} from "lucide-react";
import type { Action } from "@/lib/actions";
import { openSettings } from "./page";
import { strings } from "./strings";

export const actions: Action[] = [
  {
    id: "settings.open",
    label: (locale) => strings[locale].open,
    icon: Settings,
    keys: "Mod+,",
    run: () => openSettings(),
  },
  {
    id: "settings.harnesses",
    label: (locale) => strings[locale].harnesses,
    icon: Blocks,
    run: () => openSettings("harnesses"),
  },
  {
    id: "settings.providers",
    label: (locale) => strings[locale].providers,
    icon: KeyRound,
    run: () => openSettings("providers"),
  },
  {
    id: "settings.mcp",
    label: (locale) => strings[locale].mcp,
    icon: Plug,
    run: () => openSettings("mcp"),
  },
  {
    id: "settings.rules",
    label: (locale) => strings[locale].rules,
    icon: ScrollText,
    run: () => openSettings("rules"),
  },
  {
    id: "settings.repositories",
    label: (locale) => strings[locale].repositories,
    icon: FolderGit2,
    run: () => openSettings("repositories"),
  },
  {
    id: "settings.usage",
    label: (locale) => strings[locale].usage,
    icon: ChartColumn,
    run: () => openSettings("usage"),
  },
  {
    id: "settings.storage",
    label: (locale) => strings[locale].storage,
    icon: HardDrive,
    run: () => openSettings("storage"),
  },
  {
    id: "settings.back_up",
    label: (locale) => strings[locale].backUp,
    icon: Archive,
    async run() {
      openSettings("storage", "backups");
      await (await import("@/features/storage/jobs")).backUp();
    },
  },
  {
    id: "settings.shortcuts",
    label: (locale) => strings[locale].shortcuts,
    icon: Keyboard,
    run: () => openSettings("shortcuts"),
  },
  {
    id: "settings.diagnostics",
    label: (locale) => strings[locale].diagnostics,
    icon: Stethoscope,
    run: () => openSettings("diagnostics"),
  },
];
