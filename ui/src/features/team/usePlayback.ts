import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { commands, type SessionId, type Team } from "@/kernel";

export const SPEEDS = [1, 2, 4];
/** How long a step is shown at the first speed. Steps come in bursts between long turns, so real time would not do. */
const STEP_MILLIS = 240;

export type Playback = ReturnType<typeof usePlayback>;

/** The team at the scrubber's step. The kernel folds each one, so the past cannot differ from what was shown live. */
export function usePlayback(lead: SessionId, now: Team | null, inView = true) {
  /** Null while the present is followed. */
  const [step, setStep] = useState<number | null>(null);
  const [playing, setPlaying] = useState(false);
  const [speed, setSpeed] = useState(1);
  if (!inView && step !== null) {
    setStep(null);
    setPlaying(false);
  }
  const past = step !== null;
  const last = now?.step ?? 0;
  const reading = { enabled: past, placeholderData: keepPreviousData, gcTime: 0 };
  const then = useQuery({ queryKey: ["team", lead, step], queryFn: () => commands.teamGet(lead, step), ...reading });
  const steps = useQuery({
    queryKey: ["team-steps", lead, last],
    queryFn: () => commands.teamSteps(lead),
    ...reading,
  });

  const shown = then.isSuccess && !then.isPlaceholderData;
  const atEnd = step !== null && step + 1 >= last;
  useEffect(() => {
    if (!playing || !shown || step === null) return;
    const timer = setTimeout(() => {
      setStep(atEnd ? null : step + 1);
      setPlaying(!atEnd);
    }, STEP_MILLIS / speed);
    return () => clearTimeout(timer);
  }, [playing, shown, step, atEnd, speed]);

  return {
    team: (past && then.data) || now,
    past,
    step: step ?? last,
    last,
    at: past ? steps.data?.find((one) => one.step === step)?.at : undefined,
    error: past ? then.error : null,
    retry: then.refetch,
    playing,
    speed,
    setSpeed,
    seek(to: number) {
      setPlaying(false);
      setStep(to >= last ? null : to);
    },
    toggle() {
      if (!past) setStep(1);
      setPlaying(!playing);
    },
  };
}
