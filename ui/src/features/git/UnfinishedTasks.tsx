import { useQuery } from "@tanstack/react-query";
import { useStrings } from "@/i18n";
import { commands, type SessionId } from "@/kernel";
import { strings } from "./strings";

async function countUnfinished(session: SessionId): Promise<number> {
  const lead = (await commands.sessionPage(session, null, 1)).session.parent;
  if (!lead) return 0;
  const { branch, members, tasks } = await commands.teamGet(lead, null);
  if (branch?.session !== session) return 0;
  const delegated = (owner: number | null) => members.some(({ id, delegate }) => id === owner && delegate);
  return tasks.filter(
    ({ progress: { state, owner } }) => state !== "done" && state !== "cancelled" && !delegated(owner),
  ).length;
}

/** If the session is a team's branch, warns of the tasks that are not on it yet. */
export function UnfinishedTasks({ session }: { session: SessionId }) {
  const t = useStrings(strings);
  const { data } = useQuery({ queryKey: ["unfinished", session], queryFn: () => countUnfinished(session), gcTime: 0 });
  if (!data) return null;
  return (
    <p role="status" className="text-warning">
      {t.unfinished(data)}
    </p>
  );
}
