import { useMutation, useQuery } from "@tanstack/react-query";
import { toastError } from "@/components/Toasts";
import { commands, type Session, type SessionId } from "@/kernel";
import { queryClient } from "@/lib/queryClient";

const PAGE = 20;

/** A project's most recent sessions, newest first. */
interface SessionList {
  sessions: Session[];
  more: boolean;
}

const keyOf = (cwd: string) => ["sessions", cwd];

async function readSessions(cwd: string, before: SessionId | null, count: number): Promise<SessionList> {
  const sessions = await commands.sessionList("current", cwd, before, count + 1);
  return { sessions: sessions.slice(0, count), more: sessions.length > count };
}

export function useSessions(cwd: string) {
  const queryKey = keyOf(cwd);
  const listed = () => queryClient.getQueryData<SessionList>(queryKey)?.sessions ?? [];
  const list = useQuery({ queryKey, queryFn: () => readSessions(cwd, null, Math.max(PAGE, listed().length)) });
  const older = useMutation({
    mutationFn: () => readSessions(cwd, listed().at(-1)?.id ?? null, PAGE),
    onSuccess({ sessions, more }) {
      const known = new Set(listed().map((session) => session.id));
      queryClient.setQueryData(queryKey, {
        sessions: [...listed(), ...sessions.filter(({ id }) => !known.has(id))],
        more,
      });
    },
    onError: toastError,
  });
  return { list, older };
}

export const refreshSessions = () => queryClient.invalidateQueries({ queryKey: ["sessions"] });

/** Puts a session's new summary in its project's list. */
export async function noteSession(session: Session) {
  const queryKey = keyOf(session.cwd);
  queryClient.setQueryData<SessionList>(queryKey, (list) => {
    if (!list) return undefined;
    const known = list.sessions.some(({ id }) => id === session.id);
    // One from beyond the loaded pages would become the place that the next page starts from.
    if (!known && list.more && session.updated_at < (list.sessions.at(-1)?.updated_at ?? 0)) return list;
    const sessions = known
      ? list.sessions.map((old) => (old.id === session.id ? session : old))
      : [session, ...list.sessions];
    return { ...list, sessions: sessions.toSorted((a, b) => b.updated_at - a.updated_at) };
  });
  // A reading that is under way may be older than this news.
  if (queryClient.isFetching({ queryKey })) {
    await queryClient.cancelQueries({ queryKey });
    await queryClient.invalidateQueries({ queryKey });
  }
}
