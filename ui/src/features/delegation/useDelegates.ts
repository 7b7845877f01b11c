import { useMemo } from "react";
import { useLive, useLog } from "@/features/session/live";
import { useTeam } from "@/features/team/useTeam";
import type { Delegate } from "@/features/timeline/rows";

/** Those of the surrounding session. A session that has none follows no team. */
export function useDelegates(): Delegate[] {
  const { id } = useLive();
  const { team } = useTeam(useLog((log) => Boolean(log.session.team?.delegates)) ? id : null);
  return useMemo(
    () =>
      (team?.members ?? [])
        .filter(({ delegate }) => delegate)
        .map(({ id: member, turn }) => {
          const first = team?.tasks.find(({ progress }) => progress.owner === member);
          return { member, turn, direct: first?.by.type === "user", at: first?.progress.started_at ?? null };
        }),
    [team],
  );
}
