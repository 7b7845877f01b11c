import { useMutation } from "@tanstack/react-query";
import { Check, Inbox } from "lucide-react";
import { useState } from "react";
import { useStore } from "zustand";
import { Button, IconButton } from "@/components/Button";
import { Dialog } from "@/components/Dialog";
import { ErrorBoundary } from "@/components/ErrorBoundary";
import { ErrorNote, Loading } from "@/components/Status";
import { toastError } from "@/components/Toasts";
import type { OverlayProps } from "@/features/palette/overlays";
import { openSession } from "@/features/panes/store";
import { Requests } from "@/features/requests/Requests";
import { Halted } from "@/features/schedules/Halted";
import { useHalted } from "@/features/schedules/queries";
import { LiveContext, useLiveSession } from "@/features/session/live";
import { SessionLabel } from "@/features/sidebar/SessionLabel";
import { useSessions } from "@/features/sidebar/sessions";
import { toggleUnread } from "@/features/sidebar/tidy";
import { useStrings } from "@/i18n";
import { commands, host, type Session, type SessionId } from "@/kernel";
import { markAllRead } from "./actions";
import { strings } from "./strings";
import { UnreadDot } from "./UnreadDot";

const GROUPS = ["waiting", "paused", "unread"] as const;

const groupOf = ({ state, queue_paused }: Session) =>
  state === "waiting" ? "waiting" : queue_paused ? "paused" : "unread";

/** Everything that waits for the user, in every session. Requests are answered in place. */
export function Attention({ close }: OverlayProps) {
  const t = useStrings(strings);
  const { list, older } = useSessions("attention");
  const sessions = list.data?.sessions ?? [];
  const halted = useHalted();
  const readAll = useMutation({ mutationFn: markAllRead, onError: toastError });
  const [mayAsk, setMayAsk] = useState(host.mayAskToNotify);
  const anyUnread = sessions.some(({ unread }) => unread);

  const footer = (mayAsk || anyUnread) && (
    <>
      {mayAsk && (
        <Button variant="ghost" onClick={() => host.askToNotify().then(() => setMayAsk(host.mayAskToNotify()))}>
          {t.allowNotifications}
        </Button>
      )}
      {anyUnread && (
        <Button disabled={readAll.isPending} onClick={() => readAll.mutate()}>
          {t.readAll}
        </Button>
      )}
    </>
  );

  return (
    <Dialog title={t.attention} footer={footer} onClose={close}>
      {list.error && <ErrorNote error={list.error} onRetry={list.refetch} />}
      {list.isPending && <Loading className="justify-center py-10" />}
      {list.data && sessions.length + halted.length === 0 && !list.data.more && (
        <div className="flex flex-col items-center gap-1 px-10 py-8 text-center">
          <Inbox className="mb-2 size-6 text-faint" />
          <p className="font-medium">{t.nothing}</p>
          <p className="text-caption text-soft">{t.about}</p>
        </div>
      )}
      <Halted schedules={halted} close={close} />
      {GROUPS.map((group) => {
        const members = sessions.filter((session) => groupOf(session) === group);
        return (
          members.length > 0 && (
            <section key={group} aria-label={t.groups[group]}>
              <h3 className="pb-1 text-faint text-small">{t.groups[group]}</h3>
              <ul>
                {members.map((session) => (
                  <Entry key={session.id} session={session} close={close} />
                ))}
              </ul>
            </section>
          )
        );
      })}
      {list.data?.more && (
        <Button variant="ghost" className="shrink-0" disabled={older.isPending} onClick={() => older.mutate()}>
          {t.showMore}
        </Button>
      )}
    </Dialog>
  );
}

function Entry({ session, close }: { session: Session } & OverlayProps) {
  const t = useStrings(strings);
  const { id, cwd, unread } = session;
  const group = groupOf(session);
  const resume = () => commands.queueChange(id, { type: "resume" }).catch(toastError);
  return (
    <li>
      <div className="-mx-2 flex h-9 items-center gap-1 rounded-lg pr-1 hover:bg-hover">
        <button
          type="button"
          className="flex h-full min-w-0 flex-1 items-center gap-2 rounded-lg px-2 text-left"
          onClick={() => close().then(() => openSession(id, cwd))}
        >
          <SessionLabel session={session}>{unread && <UnreadDot />}</SessionLabel>
        </button>
        {group === "paused" && <Button onClick={resume}>{t.resume}</Button>}
        {group === "unread" && <IconButton icon={Check} label={t.markRead} onClick={() => toggleUnread(session)} />}
      </div>
      {group === "waiting" && (
        <div className="pt-1 pb-2">
          <ErrorBoundary>
            <Request session={id} />
          </ErrorBoundary>
        </div>
      )}
    </li>
  );
}

function Request({ session }: { session: SessionId }) {
  const live = useLiveSession(session);
  const loaded = useStore(live.store, ({ log }) => log !== null);
  const error = useStore(live.store, ({ error }) => error);
  if (!loaded) return error ? <ErrorNote error={error} /> : <Loading />;
  return (
    <LiveContext value={live}>
      <Requests focused={false} />
    </LiveContext>
  );
}
