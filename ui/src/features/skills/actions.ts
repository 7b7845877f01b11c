import { Sparkles } from "lucide-react";
import { openSettings } from "@/features/settings/page";
import type { Action } from "@/lib/actions";
import { strings } from "./strings";

export const actions: Action[] = [
  { id: "skills.open", label: (locale) => strings[locale].open, icon: Sparkles, run: () => openSettings("skills") },
  {
    id: "skills.add",
    label: (locale) => strings[locale].add,
    icon: Sparkles,
    run: () => openSettings("skills", "skill_add"),
  },
];
