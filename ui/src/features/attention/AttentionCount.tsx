import { Badge } from "@/components/Status";
import { useSessions } from "@/features/sidebar/sessions";

/** How many sessions need the user. It is green if any of them waits for an answer. */
export function AttentionCount() {
  const { sessions = [], more = false } = useSessions("attention").list.data ?? {};
  if (sessions.length === 0) return null;
  return (
    <Badge tone={sessions.some(({ state }) => state === "waiting") ? "waiting" : "plain"}>
      {sessions.length}
      {more && "+"}
    </Badge>
  );
}
