import { Brain, FlaskConical, Inbox, Plus } from "lucide-react";
import { focusedOwner } from "@/features/panel/owner";
import { projectAt } from "@/features/panes/store";
import { openSettings } from "@/features/settings/page";
import { getSettings } from "@/features/settings/settings";
import type { Action } from "@/lib/actions";
import { labels } from "./labels";

function focusedProject() {
  const owner = focusedOwner();
  return owner && projectAt(owner.cwd);
}

export const actions: Action[] = [
  { id: "memory.open", label: (locale) => labels[locale].open, icon: Brain, run: () => openSettings("memory") },
  {
    id: "memory.review",
    label: (locale) => labels[locale].review,
    icon: Inbox,
    run: () => openSettings("memory", "memory_inbox"),
  },
  {
    id: "memory.add",
    label: (locale) => labels[locale].add,
    icon: Plus,
    run: async () => (await import("./EntryDialog")).remember(focusedProject()),
  },
  {
    id: "memory.compact",
    label: (locale) => labels[locale].compact,
    icon: FlaskConical,
    enabled: () => getSettings().memory.mode !== "off" && focusedOwner() !== null,
    run: async () => (await import("./changes")).compactFromPalette(focusedProject()),
  },
];
