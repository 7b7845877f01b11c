import { useMutation } from "@tanstack/react-query";
import { delegate, isDelegation } from "@/features/delegation/actions";
import type { Lead } from "@/features/delegation/lead";
import { endEdit } from "@/features/queue/edit";
import { commands, type Prompt, type Session, toReinsError } from "@/kernel";
import { clearSent, type DraftKey } from "./drafts";

/** What is done with a draft. `save` puts an edited prompt back in the queue. */
export type Intent = "send" | "queue" | "steer" | "save";

interface Sending {
  draft: DraftKey;
  session: Session | undefined;
  lead: Lead | null;
  onSend(prompt: Prompt): Promise<boolean>;
  onSent(): void;
}

export function useSend({ draft, session, lead, onSend, onSent }: Sending) {
  /** False means that the user called it off. */
  async function deliver(intent: Intent, prompt: Prompt): Promise<boolean> {
    if (lead && isDelegation(prompt)) return delegate(lead, prompt);
    if (!session) return onSend(prompt);
    try {
      if (intent === "send") return await onSend(prompt);
      if (intent === "steer") return await commands.sessionSteer(session.id, prompt).then(() => true);
    } catch (error) {
      // A turn began or ended as the key went down. The queue sends it as soon as it can.
      if (!["busy", "too_late"].includes(toReinsError(error).code)) throw error;
    }
    await commands.queueChange(session.id, { type: "add", prompt });
    return true;
  }

  return useMutation({
    async mutationFn({ intent, prompt }: { intent: Intent; prompt: Prompt }) {
      if (intent === "save") await endEdit(draft, "save");
      else if (await deliver(intent, prompt)) clearSent(draft, prompt);
      else return;
      onSent();
    },
  });
}
