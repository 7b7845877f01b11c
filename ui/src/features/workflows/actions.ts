import { Play, Square } from "lucide-react";
import { focusedOwner } from "@/features/panel/owner";
import { focusedSession } from "@/features/panes/shown";
import { projectAt } from "@/features/panes/store";
import { withTrust } from "@/features/projects/trust";
import { defineStrings } from "@/i18n";
import { commands, type WorkflowStatus } from "@/kernel";
import type { Action } from "@/lib/actions";

/** Apart from the other words, which are not needed at the start. */
export const labels = defineStrings({
  en: { run: "Run a workflow…", cancel: "Cancel the run", resume: "Resume the run" },
  zh: { run: "运行工作流…", cancel: "取消运行", resume: "继续运行" },
});

export const canResume = (status?: WorkflowStatus) =>
  status !== undefined && status !== "running" && status !== "passed";

export const actions: Action[] = [
  {
    id: "workflow.run",
    label: (locale) => labels[locale].run,
    icon: Play,
    async run() {
      const owner = focusedOwner();
      await (await import("./StartDialog")).askToStart(owner && projectAt(owner.cwd));
    },
  },
  {
    id: "workflow.cancel",
    label: (locale) => labels[locale].cancel,
    icon: Square,
    enabled: () => focusedSession()?.workflow?.status === "running",
    run() {
      const session = focusedSession();
      return session && commands.workflowAct(session.id, "cancel");
    },
  },
  {
    id: "workflow.resume",
    label: (locale) => labels[locale].resume,
    icon: Play,
    enabled: () => canResume(focusedSession()?.workflow?.status),
    async run() {
      const session = focusedSession();
      return session && withTrust(session.cwd, () => commands.workflowAct(session.id, "resume"));
    },
  },
];
