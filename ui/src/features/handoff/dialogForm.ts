// What the user has chosen and typed in the handoff dialog.

import type { Access, CheckpointState, HandoffMode, HarnessId, Packet, Prompt } from "@/kernel";

export interface Form {
  to: HarnessId | null;
  model: string | null;
  access: Access | null;
  mode: HandoffMode;
  prompt: Prompt;
  /** By `editKey`, so that a look at another mode loses nothing. */
  edits: Partial<Record<string, Packet>>;
  /** The checkpoint that was picked up. */
  kept: CheckpointState | null;
  /** Its packet has given way to one that is built now. */
  rebuilt: boolean;
  /** The packet is shown. */
  unfolded: boolean;
}

export const editKey = ({ mode, first }: Packet) => `${mode} ${first}`;

/** A chip is a range of the text, so one whose words have moved becomes plain text. */
export const withText = (prompt: Prompt, text: string): Prompt => ({
  ...prompt,
  text,
  chips: prompt.chips.filter(({ start, end }) => prompt.text.slice(start, end) === text.slice(start, end)),
});

/** One that tells only of later turns suits only the harness that remembers the earlier ones. */
export function keptPacket({ kept, rebuilt, mode, to }: Form): Packet | undefined {
  if (!kept || rebuilt) return undefined;
  const { packet, to: meantFor } = kept.checkpoint;
  return packet.mode === mode && (packet.first <= 1 || meantFor === to) ? packet : undefined;
}

export function pickedUp(form: Form, kept: CheckpointState): Form {
  const { to, model, prompt, packet } = kept.checkpoint;
  const words = prompt ? withText(form.prompt, prompt) : form.prompt;
  return {
    ...form,
    to,
    model,
    access: null,
    mode: packet.mode,
    prompt: words,
    edits: {},
    kept,
    rebuilt: false,
    unfolded: true,
  };
}
