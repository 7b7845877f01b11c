import { useEffect, useMemo, useRef } from "react";
import { commands, type Prompt, type SessionConfig, type SessionId } from "@/kernel";
import { isEmpty } from "./drafts";

/** So that the first letters are drawn before a harness takes the processor. */
const DELAY = 300;
/** Well within the two minutes for which the kernel keeps a harness that has had no prompt. */
const RENEW_EVERY = 30_000;

interface Target {
  session: SessionId | undefined;
  cwd: string | null;
  config: SessionConfig | null;
}

/** Has the harness started while the user types. A draft that is only shown again starts nothing. */
export function usePrepare(prompt: Prompt, wanted: boolean, target: Target) {
  const atFirst = useRef(prompt);
  const typed = wanted && prompt !== atFirst.current && !isEmpty(prompt);
  // biome-ignore lint/correctness/useExhaustiveDependencies: time moves it on only when something is typed
  const period = useMemo(() => Math.floor(Date.now() / RENEW_EVERY), [prompt]);

  // biome-ignore lint/correctness/useExhaustiveDependencies: an equal target is the same target
  useEffect(() => {
    if (!typed) return;
    // Nobody asked for this start. Whatever stops it is reported when the prompt is sent.
    const timer = setTimeout(() => prepare(target).catch(() => {}), DELAY);
    return () => clearTimeout(timer);
  }, [typed, period, JSON.stringify(target)]);
}

async function prepare({ session, cwd, config }: Target) {
  if (session) await commands.sessionPrepare(session);
  else if (cwd && config) await commands.sessionPrepareNew(cwd, config);
}
