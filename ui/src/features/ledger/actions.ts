import { ListPlus, Milestone, StepForward } from "lucide-react";
import { focusedOwner, type Owner } from "@/features/panel/owner";
import { openTasks } from "@/features/panel/store";
import { strings } from "@/features/panel/strings";
import type { Action } from "@/lib/actions";

const withOwner = (run: (owner: Owner) => unknown) => ({
  enabled: () => focusedOwner() !== null,
  run() {
    const owner = focusedOwner();
    return owner && run(owner);
  },
});

export const actions: Action[] = [
  {
    id: "tasks.show",
    label: (locale) => strings[locale].showTasks,
    icon: Milestone,
    ...withOwner(({ key }) => openTasks(key)),
  },
  {
    id: "tasks.new",
    label: (locale) => strings[locale].newTask,
    icon: ListPlus,
    ...withOwner(async (owner) => (await import("./dialogs")).newTask(owner)),
  },
  {
    id: "tasks.continue",
    label: (locale) => strings[locale].continueTask,
    icon: StepForward,
    ...withOwner(async (owner) => (await import("./continuing")).continueOwnTask(owner)),
  },
];
