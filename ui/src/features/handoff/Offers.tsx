// The handoffs that the card of an unfinished turn offers.

import { useMutation } from "@tanstack/react-query";
import { Button } from "@/components/Button";
import { toastError } from "@/components/Toasts";
import { EMPTY } from "@/features/composer/drafts";
import { useHarnesses } from "@/features/harnesses/queries";
import { withTrust } from "@/features/projects/trust";
import { useLive, useLog } from "@/features/session/live";
import { useStrings } from "@/i18n";
import { commands, type Handoff, type HarnessId, type Prompt, type SessionId } from "@/kernel";
import { canHandOff } from "./actions";
import { openHandoff } from "./dialogStore";
import { strings } from "./strings";

const MOST_OFFERED = 2;

/** One click gives the prompt of the turn that failed to another harness. The last to hold the task comes first. */
export function HandoffOffers({ turn }: { turn: number }) {
  const t = useStrings(strings);
  const live = useLive();
  const session = useLog((log) => log.session);
  const { id, cwd, config, handoff } = session;
  const others = useHarnesses().data?.filter((one) => one.installed && one.id !== config.harness) ?? [];
  const able = others
    .filter(({ capabilities }) => capabilities.access.includes(config.access) && !capabilities.hazard)
    .filter(({ capabilities }) => capabilities.plan_mode || !config.plan)
    .toSorted((a, b) => Number(b.id === handoff?.from.harness) - Number(a.id === handoff?.from.harness));
  const send = useMutation({
    async mutationFn(to: HarnessId) {
      const prompt = (await live.promptOf(turn)) ?? EMPTY;
      await withTrust(cwd, () => commands.handoffSend(id, { to, mode: "continue", prompt }));
    },
    onError: toastError,
  });
  if (others.length === 0 || !canHandOff(session)) return null;
  return (
    <>
      {able.slice(0, MOST_OFFERED).map(({ id, name }) => (
        <Button key={id} disabled={send.isPending} onClick={() => send.mutate(id)}>
          {t.continueWith(name)}
        </Button>
      ))}
      <Button variant="ghost" onClick={() => openHandoff({ session: id })}>
        {t.other}
      </Button>
    </>
  );
}

/** Sends a handoff that failed once more, with the packet as the user had edited it. */
export async function handOffAgain(session: SessionId, { turn, mode, to }: Handoff, prompt: Prompt | null) {
  const [sent] = await commands.checkpointList(session, turn);
  const { harness, account, ...settings } = to;
  return commands.handoffSend(session, {
    ...settings,
    to: harness,
    account: account ?? "default",
    mode,
    prompt: prompt ?? EMPTY,
    packet: sent?.checkpoint.packet.edited ? sent.checkpoint.packet : null,
  });
}
