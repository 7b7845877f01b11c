// What the page asks of the kernel, with the questions that come first.

import { askFirst } from "@/components/confirm";
import { toast, toastError } from "@/components/Toasts";
import { useLocale } from "@/i18n";
import { getKernelWords } from "@/i18n/kernel";
import { commands, type Skill, type SkillChange, type SkillOutcome, toReinsError } from "@/kernel";
import { queryClient } from "@/lib/queryClient";
import { strings } from "./strings";

const words = () => strings[useLocale.getState()];

/** With a project, it is that project's skills that change. */
const change = (project: string | null, what: SkillChange) =>
  commands.skillChange(project, what).finally(() => queryClient.invalidateQueries({ queryKey: ["skills"] }));

/** Gives null if the user would rather keep what is in the way. */
const replacing = (attempt: (replace: boolean) => Promise<SkillOutcome>) =>
  attempt(false).catch(async (cause: unknown) => {
    const [error, t] = [toReinsError(cause), words()];
    if (error.code !== "exists") throw error;
    return (await askFirst(t.replaceTitle, t.replaceHelp, t.replace, error.message)) ? attempt(true) : null;
  });

export const add = (project: string | null, source: string, harnesses: string[]) =>
  replacing((replace) => change(project, { type: "add", source, harnesses, replace }));

const scoped = (skill: Skill, project: string | null) => (skill.scope === "project" ? project : null);

export const enable = (skill: Skill, project: string | null) =>
  replacing((replace) => change(scoped(skill, project), { type: "enable", skill: skill.id, harnesses: [], replace }));

export async function putAway(type: "disable" | "remove", skill: Skill, project: string | null) {
  const t = words();
  if (skill.pack && !(await askFirst(t.packTitle(skill.pack), t.packHelp, t.proceed))) return;
  const outcome = await change(scoped(skill, project), { type, skill: skill.pack ?? skill.id, harnesses: [] });
  const [held] = outcome.skills;
  // One that was disabled would come back enabled, which is no undo.
  const action = held &&
    skill.state === "enabled" && { label: t.undo, run: () => enable(held, project).catch(toastError) };
  const said = (type === "remove" ? t.removed : t.disabled)(skill.pack ?? skill.name);
  toast({ text: [said, ...outcome.notes.map(getKernelWords())].join(t.stop), ...(action && { action }) });
}

export async function purge(skill: Skill, project: string | null) {
  const t = words();
  if (await askFirst(t.purgeTitle(skill.name), t.purgeHelp, t.delete)) {
    await change(scoped(skill, project), { type: "purge", skill: skill.id });
  }
}
