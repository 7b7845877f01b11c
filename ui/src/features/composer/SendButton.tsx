import { ArrowUp, Check, CornerDownRight, ListEnd, Square } from "lucide-react";
import { memo, useEffect, useState } from "react";
import { Button, IconButton } from "@/components/Button";
import { toastError } from "@/components/Toasts";
import { Tooltip } from "@/components/Tooltip";
import { MAC } from "@/features/shortcuts/chords";
import { useStrings } from "@/i18n";
import { commands, type SessionId } from "@/kernel";
import { strings } from "./strings";
import type { Intent } from "./useSend";

export const withMod = (event: { ctrlKey: boolean; metaKey: boolean }) => (MAC ? event.metaKey : event.ctrlKey);

/** Whether Cmd or Ctrl is down, for as long as it is `wanted`. */
export function useModHeld(wanted: boolean): boolean {
  const [held, setHeld] = useState(false);
  useEffect(() => {
    if (!wanted) return;
    const listeners = new AbortController();
    const options = { signal: listeners.signal, capture: true };
    // WebKitGTK reports the modifiers as they were before the key.
    const note = (event: KeyboardEvent) =>
      setHeld(event.key === (MAC ? "Meta" : "Control") ? event.type === "keydown" : withMod(event));
    addEventListener("keydown", note, options);
    addEventListener("keyup", note, options);
    addEventListener("blur", () => setHeld(false), { signal: listeners.signal });
    return () => {
      listeners.abort();
      setHeld(false);
    };
  }, [wanted]);
  return held;
}

interface SendButtonProps {
  intent: Intent;
  steerable: boolean;
  disabled: boolean;
  onClick(): void;
}

const ICONS = { queue: ListEnd, steer: CornerDownRight, save: Check };

/** Says what Enter will do. */
export function SendButton({ intent, steerable, ...props }: SendButtonProps) {
  const t = useStrings(strings);
  if (intent === "send") return <IconButton variant="primary" icon={ArrowUp} label={t.send} {...props} />;
  const Icon = ICONS[intent];
  const help = intent === "queue" && steerable ? t.queueOrSteerHelp(MAC ? "⌘" : "Ctrl") : t.help[intent];
  return (
    <Tooltip label={help}>
      <Button variant="primary" className="rounded-full!" {...props}>
        <Icon className="size-3.5" />
        {t[intent]}
      </Button>
    </Tooltip>
  );
}

export const StopButton = memo(({ session, primary }: { session: SessionId; primary: boolean }) => {
  const t = useStrings(strings);
  return (
    <IconButton
      variant={primary ? "primary" : "secondary"}
      icon={Square}
      label={t.stop}
      className="*:size-3 *:fill-current"
      onClick={() => commands.sessionStop(session).catch(toastError)}
    />
  );
});
