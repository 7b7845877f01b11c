import { toast, toastError } from "@/components/Toasts";
import { openSession } from "@/features/panes/store";
import { openSettings } from "@/features/settings/page";
import { useLocale } from "@/i18n";
import { commands, type MemoryChange, type MemoryKind, type SessionId } from "@/kernel";
import { queryClient } from "@/lib/queryClient";
import { strings } from "./strings";

export const words = () => strings[useLocale.getState()];

export const GENERAL_KINDS: MemoryKind[] = ["profile", "note"];
export const PROJECT_KINDS = (Object.keys(strings.en.kinds) as MemoryKind[]).filter(
  (kind) => !GENERAL_KINDS.includes(kind),
);

export const refreshMemory = () => queryClient.invalidateQueries({ queryKey: ["memory"] });

/** A refusal may come from a hand edit, so the lists are read again either way. */
export const changeMemory = (cwd: string | null, change: MemoryChange) =>
  commands.memoryChange(cwd, change).finally(refreshMemory);

export const compact = (cwd: string | null) => commands.memoryCompact(cwd).finally(refreshMemory);

export const offerInbox = () => ({ label: words().review, run: () => openSettings("memory", "memory_inbox") });

export async function compactFromPalette(cwd: string | null) {
  try {
    const round = await compact(cwd);
    const t = words();
    const text = [t.distilled(round), round.more && t.more, round.model_problem && t.modelFailed].filter(Boolean);
    toast({ text: text.join(" "), action: round.proposed > 0 ? offerInbox() : undefined });
  } catch (error) {
    toastError(error);
  }
}

export async function openSource(id: SessionId) {
  try {
    const { session } = await commands.sessionPage(id, null, 0);
    openSession(session.id, session.cwd);
  } catch (error) {
    toastError(error);
  }
}
