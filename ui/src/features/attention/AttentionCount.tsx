import { Badge } from "@/components/Status";
import { useHalted } from "@/features/schedules/queries";
import { useSessions } from "@/features/sidebar/sessions";

/** How many sessions and schedules need the user. It is green if any of them waits for an answer. */
export function AttentionCount() {
  const { sessions = [], more = false } = useSessions("attention").list.data ?? {};
  const count = sessions.length + useHalted().length;
  if (count === 0) return null;
  return (
    <Badge tone={sessions.some(({ state }) => state === "waiting") ? "waiting" : "plain"}>
      {count}
      {more && "+"}
    </Badge>
  );
}
