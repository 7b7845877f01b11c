import { useEffect } from "react";
import { create } from "zustand";
import { toastError } from "@/components/Toasts";
import { commands, type ReinsError, type SessionId, type Team, type TeamAction, watch } from "@/kernel";

interface Followed {
  team: Team | null;
  /** Why it is not being followed just now. It is tried again until it is. */
  error: ReinsError | null;
}

const UNREAD: Followed = { team: null, error: null };

const useFollowed = create<Partial<Record<SessionId, Followed>>>(() => ({}));
const streams = new Map<SessionId, { users: number; stop(): void }>();

function follow(session: SessionId): () => void {
  const note = (news: Partial<Followed>) =>
    useFollowed.setState((all) => ({ [session]: { ...UNREAD, ...all[session], ...news } }));
  const stream = streams.get(session) ?? {
    users: 0,
    stop: watch<Team>(
      (channel) => commands.teamWatch(session, channel),
      (team) => note({ team }),
      (error) => note({ error }),
    ),
  };
  streams.set(session, stream);
  stream.users++;
  // A moment later, so that a row which is drawn anew takes the stream over.
  return () =>
    void setTimeout(() => {
      if (--stream.users > 0) return;
      stream.stop();
      streams.delete(session);
      useFollowed.setState(({ [session]: _, ...rest }) => rest, true);
    });
}

/** A session's task graph, kept up to date. All who ask for one session share a stream. */
export function useTeam(session: SessionId | null): Followed {
  useEffect(() => (session ? follow(session) : undefined), [session]);
  return useFollowed((all) => (session ? all[session] : undefined) ?? UNREAD);
}

/** Acts as the user, and reports a refusal. */
export const steer = (session: SessionId, action: TeamAction) =>
  commands.teamAct(session, action).catch((error) => void toastError(error));
