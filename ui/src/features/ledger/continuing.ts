import { toast } from "@/components/Toasts";
import { startingConfig } from "@/features/composer/config";
import { editDraft } from "@/features/composer/drafts";
import type { Owner } from "@/features/panel/owner";
import { openTasks } from "@/features/panel/store";
import { openSession } from "@/features/panes/store";
import { askForTrust } from "@/features/projects/trust";
import { getSettings } from "@/features/settings/settings";
import { useLocale } from "@/i18n";
import { commands, type LongTask } from "@/kernel";
import { isOpen } from "./queries";
import { strings } from "./strings";

/** Opens a session in the same folder with its first prompt written. Nothing is sent, so any harness can be chosen. */
export async function continueTask(cwd: string, { task }: LongTask) {
  const t = strings[useLocale.getState()];
  const installed = (await commands.harnessList()).filter((harness) => harness.installed);
  const config = startingConfig(installed, getSettings());
  if (!config) return void toast({ text: t.noHarness });
  if (!(await askForTrust(cwd))) return;
  const session = await commands.sessionCreate(cwd, config);
  await commands.sessionRename(session.id, task.spec.title);
  await commands.ledgerChange(cwd, { type: "attach", session: session.id, task: task.id });
  editDraft(session.id, () => ({ text: t.goOn(task.id) }));
  openTasks(session.id, task.id, { focus: false });
  openSession(session.id, session.cwd);
}

/** With no open task of the session's own, the user picks one from the list. */
export async function continueOwnTask({ key, cwd, session }: Owner) {
  const { tasks, attached } = await commands.ledgerRead(cwd, session, null);
  const own = tasks.find((long) => long.task.id === attached && isOpen(long));
  return own ? continueTask(cwd, own) : openTasks(key);
}
