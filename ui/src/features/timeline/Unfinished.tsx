// The cards of a turn that did not finish. Only the latest turn offers a next step.

import { useMutation } from "@tanstack/react-query";
import { CircleAlert, CirclePause, SquareTerminal } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "@/components/Button";
import { ShellCommand } from "@/components/Copy";
import { toastError } from "@/components/Toasts";
import { isReplayed } from "@/features/export/replayed";
import { HandoffOffers, handOffAgain } from "@/features/handoff/Offers";
import { strings as handoffStrings } from "@/features/handoff/strings";
import { isBuiltIn, useHarness } from "@/features/harnesses/queries";
import { startNewSession } from "@/features/panes/store";
import { withTrust } from "@/features/projects/trust";
import { openProviders } from "@/features/providers/open";
import { useLive, useLog } from "@/features/session/live";
import { OtherAccounts } from "@/features/setup/OtherAccounts";
import { SignIn } from "@/features/terminal/SignIn";
import { useStrings } from "@/i18n";
import { KernelText } from "@/i18n/kernel";
import { commands, type Turn } from "@/kernel";
import { plainOutput } from "@/lib/text";
import { Inset, Output } from "./Inset";
import { Line } from "./Line";
import { strings } from "./strings";

function useNextStep(turn: Turn) {
  const t = useStrings(strings);
  const live = useLive();
  const { id, cwd, config, turns } = useLog((log) => log.session);
  const refused = turn.handoff?.state === "failed" ? turn.handoff : null;
  const { again: handOff } = useStrings(handoffStrings);
  const send = useMutation({
    async mutationFn(step: "retry" | "continue" | { account: string | null }) {
      if (refused) {
        const to = typeof step === "object" ? { ...refused.to, ...step } : refused.to;
        const prompt = await live.promptOf(turn.number);
        await withTrust(cwd, () => handOffAgain(id, { ...refused, to }, prompt));
        return;
      }
      const again = step === "continue" ? null : await live.promptOf(turn.number);
      if (typeof step === "object") await commands.sessionConfigure(id, { ...config, ...step });
      await withTrust(cwd, () =>
        commands.sessionSend(id, again ?? { text: t.continuePrompt, images: [], pastes: [], chips: [] }),
      );
    },
    onError: toastError,
  });
  const latest = turn.number === turns && !isReplayed(id);
  return { latest, send, handOffLabel: refused && handOff, startOver: () => startNewSession({ cwd, config }) };
}

function Card({ icon, title, children }: { icon: ReactNode; title: string; children: ReactNode }) {
  return (
    <div className="my-2 flex gap-2 rounded-xl border bg-inset p-3 text-caption">
      {icon}
      <div className="flex min-w-0 flex-1 flex-col gap-1.5">
        <h3 className="font-medium text-body">{title}</h3>
        {children}
      </div>
    </div>
  );
}

export function Interrupted({ turn }: { turn: Turn }) {
  const t = useStrings(strings);
  const { latest, send, handOffLabel } = useNextStep(turn);
  // In an export, it may only have been running still.
  const replayed = isReplayed(useLive().id);
  return (
    <Card icon={<CirclePause className="mt-0.5 text-warning" />} title={t.interrupted}>
      {!replayed && <p className="text-soft">{t.interruptedWhy}</p>}
      {latest && (
        <Button
          variant="primary"
          className="mt-1 self-start"
          disabled={send.isPending}
          onClick={() => send.mutate("continue")}
        >
          {handOffLabel ?? t.continue}
        </Button>
      )}
    </Card>
  );
}

export function Failed({ turn }: { turn: Turn }) {
  const t = useStrings(strings);
  const { latest, send, handOffLabel, startOver } = useNextStep(turn);
  const harness = useHarness(turn.harness);
  const { login } = (turn.account ? harness?.accounts?.find(({ name }) => name === turn.account) : harness) ?? {};
  const [open, setOpen] = useState(false);
  const { class: kind, message, stderr } = turn.failure ?? { class: "unknown", message: "", stderr: null };
  const canSignIn = kind === "login" && Boolean(login);
  const needsProvider = kind === "login" && harness !== undefined && isBuiltIn(harness);
  const words = needsProvider ? t.provider : t.failures[kind];

  return (
    <Card icon={<CircleAlert className="mt-0.5 text-danger" />} title={words.title}>
      <KernelText
        as="p"
        text={message}
        format={plainOutput}
        className="max-h-40 cursor-auto select-text overflow-y-auto whitespace-pre-wrap text-soft wrap-anywhere empty:hidden"
      />
      {stderr && (
        <div>
          <Line icon={SquareTerminal} fold={{ open, onToggle: () => setOpen(!open) }}>
            {t.stderr}
          </Line>
          <Inset>{open && <Output text={stderr} />}</Inset>
        </div>
      )}
      {latest && (
        <>
          <p>{words.next}</p>
          {kind === "login" && login && <ShellCommand command={login} />}
          <div className="mt-1 flex flex-wrap gap-2">
            {canSignIn && <SignIn harness={turn.harness} account={turn.account} />}
            {needsProvider && (
              <Button variant="primary" onClick={() => openProviders()}>
                {t.provider.open}
              </Button>
            )}
            {kind !== "rejected" && (
              <Button
                variant={canSignIn || needsProvider ? "secondary" : "primary"}
                disabled={send.isPending}
                onClick={() => send.mutate("retry")}
              >
                {handOffLabel ?? t.retry}
              </Button>
            )}
            {kind === "quota" && (
              <OtherAccounts turn={turn} disabled={send.isPending} onPick={(account) => send.mutate({ account })} />
            )}
            {(kind === "quota" || kind === "login") && !handOffLabel && <HandoffOffers turn={turn.number} />}
            {(kind === "rejected" || kind === "unknown") && !handOffLabel && (
              <Button variant={kind === "rejected" ? "primary" : "secondary"} onClick={startOver}>
                {t.newSession}
              </Button>
            )}
          </div>
        </>
      )}
    </Card>
  );
}
