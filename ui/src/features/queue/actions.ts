import { Play } from "lucide-react";
import { focusedSession } from "@/features/composer/actions";
import type { Action } from "@/lib/actions";
import { resumeQueue } from "./edit";
import { strings } from "./strings";

export const actions: Action[] = [
  {
    id: "queue.resume",
    label: (locale) => strings[locale].resumeQueue,
    icon: Play,
    enabled: () => document.querySelector(`[data-paused-queue="${focusedSession()}"]`) !== null,
    run: () => resumeQueue(focusedSession() ?? ""),
  },
];
